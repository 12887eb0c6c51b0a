#include <omicast/io/io.hpp>

#include "support/checks.hpp"

TEST_CASE("Class labels match whatever their case or spelling as numbers", "[io]") {
  const TemporaryFolder folder;
  const oc::io::ClinicalTable table(
      folder.write("c.csv", "id;a;b;c\ns1;HR;1,0;yes\ns2;hr ;1;No\ns3;LR;0;NA\ns4;;0,0;YES\n"));
  CHECK(gap(oc::io::read_classes(table, 1, "lr").labels, vec({0, 0, 1, oc::undefined})) == 0);
  CHECK(oc::io::read_classes(table, 1, "lr").names[0] == "HR");
  CHECK(oc::io::read_classes(table, 2).labels == vec({1, 1, 0, 0}));
  CHECK(oc::io::read_classes(table, 2, "0").labels == vec({0, 0, 1, 1}));
  CHECK(gap(oc::io::read_classes(table, 3).labels, vec({1, 0, oc::undefined, 1})) == 0);
  check_refused([&] { oc::io::read_classes(table, 1); }, {"'HR' (2), 'LR' (1)"});
}

TEST_CASE("Normal tissue can be kept beside a patient's tumour", "[io]") {
  const TemporaryFolder folder;
  const auto x = oc::io::read_number_table(folder.write(
      "x.tsv",
      "gene\tTCGA-AA-0001-01A\tTCGA-AA-0001-11A\tTCGA-AA-0001-01B\ng1\t1\t2\t3\ng2\t4\t5\t6\n"));
  const oc::io::ClinicalTable table(
      folder.write("c.tsv", "sample\ttissue\nTCGA-AA-0001-01\ttumour\nTCGA-AA-0001-11\tnormal\n"));
  CHECK(oc::io::join_samples({x}, table).blocks[0].column(0) == vec({1}));
  CHECK(oc::io::join_samples({x}, table, {}, oc::io::Normals::keep).blocks[0].column(0) ==
        vec({1, 2}));
}
