#include "io/texts.hpp"

namespace {

oc::io::FollowUp follow_up_of(const std::string& text, const oc::io::SurvivalColumns& columns) {
  const oc::io::ClinicalTable table = clinical_of(text);
  return oc::io::read_follow_up(table, columns, table.texts(0));
}

Vector events_of(const Names& labels, const Names& event_labels = {},
                 const std::string& heading = "status") {
  std::string text = "id\t" + heading + "\n";
  for (const std::string& label : labels) text += "p\t" + label + "\n";
  return clinical_of(text).events(1, event_labels);
}

}  // namespace

TEST_CASE("Status words are read whole", "[io]") {
  CHECK(gap(events_of({"1:DECEASED", "0:LIVING", "Dead", "alive", "TRUE",
                       "0:ALIVE OR DEAD TUMOR FREE", "[Not Available]", "Recurred/Progressed",
                       "1.0"}),
            vec({1, 0, 1, 0, 1, 0, oc::undefined, 1, 1})) == 0);
  const std::string unknown = GENERATE("not dead", "Alive with disease", "1:LIVING", "2", "2:DEAD");
  check_refused([&] { events_of({"1", unknown}); },
                {"line 3", unknown, "which of them is the event?"});
}

TEST_CASE("An unclear status is settled by naming the event", "[io]") {
  CHECK(events_of({"1", "2", "2.0"}, {"2"}) == vec({0, 1, 1}));
  CHECK(events_of({"NED", "dod", "AWD"}, {"DOD", "AWD"}) == vec({0, 1, 1}));
  CHECK(events_of({"0", "1"}, {"2"}) == vec({0, 1}));
  const std::string heading = GENERATE("censored", "CNSR", "OS_censorship", "Alive (Y/N)");
  check_refused([&] { events_of({"0", "1"}, {}, heading); }, {"which of them is the event?"});
  CHECK(events_of({"0", "1"}, {"0"}, "censored") == vec({1, 0}));
}

TEST_CASE("The dead get their death day, and contradictions are reported by patient", "[io]") {
  const std::string rows =
      "\nboth,Dead,300,100\nliving,Alive,,400\nlate,Dead,50,80\nghost,Alive,70,90\nundated,Dead,,"
      "60\nlost,Alive,,\n";
  const std::string tcga = "id,vital_status,days_to_death,days_to_last_followup" + rows;
  for (const auto& found : {follow_up_of(tcga, {"days_to_death", "vital_status"}),
                            follow_up_of(tcga, {"days_to_last_followup", "vital_status"}),
                            follow_up_of("id,s,died,seen" + rows, {"died", "s", "seen"})}) {
    CHECK(gap(found.time, vec({300, 400, 50, oc::undefined, oc::undefined, oc::undefined})) == 0);
    CHECK(gap(found.event, vec({1, 0, 1, oc::undefined, oc::undefined, oc::undefined})) == 0);
    check_contains(joined_text(found.notes),
                   {"keep the day of death: 'late'",
                    "alive but have a day of death, and are left out: 'ghost'",
                    "no day of death, and are left out: 'undated'", "is missing: 'lost'",
                    "'Dead' (3) is an event"});
  }
  // For another event than death, the last contact is the time.
  CHECK(follow_up_of("id,relapse,days_to_death,days_to_last_followup\np,1,300,100\n",
                     {"days_to_last_followup", "relapse"})
            .time[0] == 100);
}

TEST_CASE("A time that only the dead have is refused", "[io]") {
  check_refused([] { follow_up_of("id,s,t\na,1,3\nb,0,\nc,0,\nd,0,\ne,0,\nf,0,\n", {"t", "s"}); },
                {"missing for 5 of the 5 patients without an event", "last contact"});
}
