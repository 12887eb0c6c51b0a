#include "io/texts.hpp"

namespace {

const std::string series_matrix =
    "!Series_title\t\"A 5\" study, \"unquoted\"\n\n"
    "!Sample_title\t\"one\"\t\"two\"\t\"three\"\n"
    "!Sample_geo_accession\t\"GSM1\"\t\"GSM2\"\t\"GSM3\"\n"
    "!Sample_status\t\"Public\"\t\"Public\"\t\"Public\"\n"
    "!Sample_characteristics_ch1\t\"age: 61\"\t\"status: dead\"\t\"age: 48; time: 3\"\n"
    "!Sample_characteristics_ch1\t\"status: alive\"\t\"time: 1.5\"\t\"status: dead\"\n"
    "!Sample_characteristics_ch1\t\"time: 7\"\t\"\"\t\"drawn: 10:30\"\n"
    "!series_matrix_table_begin\n\"ID_REF\"\t\"GSM1\"\t\"GSM2\"\t\"GSM3\"\n"
    "\"1007_s_at\"\t1\t2\tnull\n\"117_at\"\t4\t5\t6\n!series_matrix_table_end\n";

const std::string gct =
    "#1.3\n2\t2\t2\t2\nid\tentrez\tgene\ts1\ts2\ndose\tna\tna\t10\t-666\ncell\tna\tna\tMCF7\tA375\n"
    "p1\t780\tDDR1\t1\t2\np2\t5982\tRFC2\t3\t4\n";

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

}  // namespace

TEST_CASE("A GEO series matrix gives values, and each characteristic by its own key", "[io]") {
  const auto [blocks, clinical, notes] = join_texts({series_matrix}, series_matrix);
  CHECK(blocks[0].features().names() == Names{"1007_s_at", "117_at"});
  CHECK(gap(blocks[0].to_matrix(), Matrix{{1, 4}, {2, 5}, {oc::undefined, 6}}) == 0);
  CHECK(gap(clinical.numbers(clinical.column("age")), vec({61, oc::undefined, 48})) == 0);
  CHECK(clinical.numbers(clinical.column("time")) == vec({7, 1.5, 3}));
  CHECK(clinical.events(clinical.column("status")) == vec({0, 1, 1}));
  CHECK(clinical.texts(clinical.column("drawn")).back() == "10:30");
  CHECK(clinical.texts(clinical.column("title")) == Names{"one", "two", "three"});

  check_refused([] { read_table(replaced(series_matrix, "!series_matrix_table_end\n", "")); },
                {"cut short after line 12"});
  const std::string without_values =
      series_matrix.substr(0, series_matrix.find("\"1007")) + "!series_matrix_table_end\n";
  check_refused([&] { read_table(without_values); }, {"supplementary files"});
  CHECK(clinical_of(without_values).rows() == 3);
}

TEST_CASE("GCT 1.3 gives values and sample metadata, in the sizes that it states", "[io]") {
  const auto [blocks, clinical, notes] = join_texts({gct}, gct);
  CHECK(blocks[0].to_matrix() == Matrix{{1, 3}, {2, 4}});
  CHECK(gap(clinical.numbers(clinical.column("dose")), vec({10, oc::undefined})) == 0);
  check_contains(joined_text(notes), {"annotation columns 'entrez', 'gene'"});
  check_refused([] { read_table(replaced(gct, "\n2\t2", "\n3\t2")); },
                {"promises 3 rows, but there are 2"});
  check_refused([] { read_table(replaced(gct, "\n2\t2", "\n2\t5")); }, {"promises 5 samples"});
  check_refused([] { read_table(replaced(gct, "\n2\t2", "\n-2\t2")); }, {"line 2 must give"});
}

TEST_CASE("GMT gives each set's genes once", "[io]") {
  const TemporaryFolder folder;
  const auto sets = oc::io::read_gene_sets(folder.write(
      "s.gmt",
      GENERATE("a, b\t\tX\tY\tX\t\r\n\nc\tabout\tZ\n", "My sets\n\"a, b\",,X,Y\nc,about,Z,\n")));
  REQUIRE(sets.size() == 2);
  CHECK(sets[0].name == "a, b");
  CHECK(sets[0].genes == Names{"X", "Y"});
  CHECK(sets[1].description == "about");
  check_refused([&] { oc::io::read_gene_sets(folder.write("s.gmt", "a\t\tX\na\t\tY\n")); },
                {"'a'", "line 1", "line 2"});
  check_refused([&] { oc::io::read_gene_sets(folder.write("s.gmt", "a b X Y\n")); },
                {"no gene sets"});
}

// Sizes, sums and gaps are those that pandas finds.
TEST_CASE("Published feature tables load as they are", "[data]") {
  const auto [file, samples, features, sum, gaps] =
      GENERATE(table<std::string, Index, Index, double, Index>(
          {{"GSE42872_series_matrix.txt.gz", 6, 33297, 1566853.03676, 0},
           {"LiverMale3600.csv.gz", 124, 3600, 43930.26292342, 2358},
           {"data_rppa_zscores.txt", 455, 198, 63879.7202, 3116},
           {"miRNA_HiSeq_gene.gz", 311, 2048, 701699.1034003, 419061},
           {"testSet_rand1200.gct", 18, 1203, 141112, 0},
           {"test_p100.gct", 96, 96, 23560.44087809, 1}}));
  CAPTURE(file);
  const Matrix x =
      oc::io::read_number_table(public_data("formats/" + file), {.threads = 2}).values.to_matrix();
  CHECK(x.rows() == samples);
  CHECK(x.cols() == features);
  CHECK(x.array().isNaN().count() == gaps);
  CHECK(gap(x.array().isNaN().select(0, x.cwiseAbs()).sum(), sum) < 1e-11);
}

TEST_CASE("Published clinical tables load and join as they are", "[data]") {
  const auto file = [](const std::string& name) { return public_data("formats/" + name); };
  const auto join = [&](const std::string& values, const std::string& clinical) {
    return oc::io::join_samples({oc::io::read_number_table(file(values))},
                                oc::io::ClinicalTable(file(clinical)));
  };
  const oc::io::ClinicalTable portal(file("data_clinical_patient.txt"));
  CHECK(portal.rows() == 512);
  for (const auto& [column, events] : {std::pair("OS_STATUS", 170),
                                       {"DSS_STATUS", 108},
                                       {"DFS_STATUS", 15},
                                       {"PFS_STATUS", 159}}) {
    CHECK((portal.events(portal.column(column)).array() == 1).count() == events);
  }
  CHECK(oc::io::ClinicalTable(file("KIRC_clinicalMatrix.gz")).rows() == 945);
  CHECK(oc::io::ClinicalTable(file("ClinicalTraits.csv")).rows() == 361);
  CHECK(join("data_rppa_zscores.txt", "data_clinical_patient.txt").clinical.rows() == 455);
  CHECK(join("miRNA_HiSeq_gene.gz", "KIRC_clinicalMatrix.gz").clinical.rows() == 240);
  CHECK(join("LiverMale3600.csv.gz", "ClinicalTraits.csv").clinical.rows() == 124);
  const auto geo = join("GSE42872_series_matrix.txt.gz", "GSE42872_series_matrix.txt.gz").clinical;
  CHECK(geo.texts(geo.column("cell line")) == Names(6, "A375"));
  CHECK(join("test_p100.gct", "test_p100.gct").clinical.header().size() == 20);
  CHECK(oc::io::read_gene_sets(public_data("gene-sets/cell-types.gmt")).size() == 10);
}
