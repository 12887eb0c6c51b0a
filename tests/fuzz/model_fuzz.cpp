// Any bytes must give an InputError, or a model that can be applied and saved again.

#include <cstdint>
#include <cstdlib>
#include <functional>
#include <omicast/io/score_cohort.hpp>

namespace {

namespace oc = omicast;

void attempt(const std::function<void()>& action) {
  try {
    action();
  } catch (const oc::InputError& error) {
    if (*error.what() == '\0') std::abort();
  }
}

oc::Features patients_with(const oc::Axis& features) {
  const oc::Features x = oc::Matrix(oc::Random(1).normals(12, features.size()).array().abs() * 60);
  return x.with_feature_names(features.names()).with_sample_names(oc::Axis(12).names());
}

void score(const oc::io::ScoringModel& model) {
  std::vector<oc::io::NumberTable> tables;
  for (const oc::io::ModelTable& table : model.tables) {
    const oc::Features x = patients_with(table.normalization ? table.normalization->trained_on()
                                                             : table.profile.names);
    tables.push_back({.values = x,
                      .lines = oc::index_range(0, x.cols()),
                      .columns = oc::index_range(0, x.rows())});
  }
  const oc::io::ClinicalTable clinical("clinical", oc::Axis(12).names());
  attempt([&] { oc::io::score_cohort(model, tables); });
  attempt(
      [&] { oc::io::score_cohort(model, tables, clinical, {.allow_missing = 1, .align = true}); });
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  const std::string text(bytes, bytes + size);
  attempt([&] { oc::io::parse_model_text(text, "model.json"); });

  // Hardly a mutation passes the checksum, so the loaders get the fields without it.
  oc::detail::FieldsBuilder builder;
  if (!oc::detail::Json::sax_parse(text, &builder)) return 0;
  const oc::Fields fields = std::move(builder).root();
  static const oc::StepTypes types = oc::library_steps();
  attempt([&] {
    const auto model = types.load_predictor(fields);
    const oc::Fields again = oc::io::parse_model_text(oc::io::model_text(model.save()), "again");
    if (model.trained_on().size() > 1000) return;
    (void)types.load_predictor(again).predict(patients_with(model.trained_on()));
  });
  attempt([&] { score(oc::io::scoring_model(fields, types)); });
  return 0;
}
