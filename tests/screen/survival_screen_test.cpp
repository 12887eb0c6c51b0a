#include <omicast/io/join.hpp>
#include <omicast/omicast.hpp>

#include "support/tied_cohort.hpp"

TEST_CASE("The survival screens agree with R", "[screen]") {
  const std::string rule = GENERATE("efron", "breslow");
  const oc::Ties ties = rule == "efron" ? oc::Ties::efron : oc::Ties::breslow;
  const oc::Features x = oc::with_covariates(tied::value("genes", 3), tied::x());
  const Matrix expected = tied::value(rule + ".screen", 6);
  for (const bool adjust : {false, true}) {
    const oc::CoxScreen screen = oc::cox_screen(x, tied::y(), {ties, adjust});
    Matrix actual(5, 3);
    actual << screen.coefficient, screen.standard_error, screen.score_z.cwiseAbs2();
    CHECK(gap(actual.topRows(3), expected.middleCols(adjust ? 3 : 0, 3)) < 1e-8);
    CHECK(actual.bottomRows(2).array().isNaN().all());
  }
  CHECK(gap(oc::log_rank_screen(x, tied::y()).head(3).cwiseAbs2(), tied::value("log_rank_screen")) <
        1e-10);
}

TEST_CASE("Genes in lanes get what each would get alone", "[screen]") {
  oc::Random random(GENERATE(range(1, 13)));
  const Index n = 12 + random.below(120);
  const Vector time = (3 * random.normals(n, 1)).array().exp().ceil().min(30);
  const oc::Survival y(time, random.normals(n, 1).array() > -0.3);
  const Matrix covariates = random.normals(n, random.below(3));
  Matrix genes = random.normals(n, 53);
  for (Index j = 0; j < 48; j += 6) {
    genes.col(j) = (4 * genes.col(j)).array().exp();
    genes.col(j + 1) = (genes.col(j + 1).array() > 1.8).cast<double>();
    genes.col(j + 2) = 0.1 * genes.col(j + 2).array() - time.array().log();
    genes(random.below(n), j + 3) = 1e4;
    genes.col(j + 4) = 1e9 + 1e3 * genes.col(j + 4).array();
  }
  genes.col(50).setConstant(3);
  genes.col(51) = -time + 0.5 * y.event();
  if (covariates.cols() > 0) genes.col(52) = 2 * covariates.col(0);

  const oc::Features x = oc::with_covariates(genes, covariates);
  const oc::CoxScreen screen = oc::cox_screen(x, y, {}, {.threads = 3});
  const Vector log_rank = oc::log_rank_screen(x, y);
  for (Index j = 0; j < genes.cols(); ++j) {
    CAPTURE(n, j, covariates.cols());
    const oc::Term alone =
        oc::cox_ph(oc::Features::join({covariates, genes.col(j)}), y).terms.back();
    CHECK(gap(screen.wald_z()[j], alone.coefficient.value / alone.coefficient.standard_error) <
          1e-7);
    CHECK(oc::is_defined(screen.score_z[j]) == (alone.status != oc::Term::Status::redundant));
    CHECK(gap(log_rank[j] * log_rank[j],
              oc::log_rank(y, genes.col(j).array() > oc::median(genes.col(j))).statistic) < 1e-9);
  }
}

TEST_CASE("Screens find planted genes, and nothing in noise", "[screen]") {
  const auto screens =
      oc::both(oc::Significant{oc::CoxWald{}, 1e-3}, oc::Significant{oc::MedianLogRank{}, 1e-2});
  const auto planted =
      oc::simulate_cohort({.samples = 200, .features = 500, .planted = 5, .factors = 0});
  Indices found = screens.fit(planted.x, planted.survival, {}).selected();
  std::ranges::sort(found);
  CHECK(found == planted.planted);

  CHECK(oc::Significant{oc::MedianLogRank{}, 1.0}
            .fit(vec({0, 1, 1, 1}), oc::Survival({1, 2, 3, 4}, {1, 1, 1, 1}), {})
            .selected()
            .size() == 1);

  const auto noise = oc::simulate_cohort({.samples = 100, .features = 500, .heritability = 0});
  const auto nested = oc::cross_validate(screens | oc::VariableHunting{} | oc::Cox{}, noise.x,
                                         noise.survival, oc::KFold{.folds = 3});
  CHECK(nested.estimate.value == 0.5);
  CHECK(nested.selection_frequency.isZero());
}

TEST_CASE("The kidney cohort gives the known counts", "[data]") {
  const auto [blocks, clinical, notes] =
      oc::io::join_samples({oc::io::read_number_table(public_data("kidney/expression.tsv.gz"))},
                           oc::io::ClinicalTable(public_data("kidney/clinical.tsv")));
  const oc::Survival y(clinical.numbers(clinical.column("time")),
                       clinical.events(clinical.column("event")));
  const auto counts = [&, &x = blocks[0]](double cox, double log_rank) {
    const auto found = oc::both(oc::Significant{oc::CoxWald{}, cox},
                                oc::Significant{oc::MedianLogRank{}, log_rank})
                           .fit(x, y, {});
    return Indices{std::ssize(found.first.selected()), std::ssize(found.second.selected()),
                   std::ssize(found.selected()), found.first.p_values.array().isNaN().count()};
  };
  CHECK(counts(1e-5, 1e-4) == Indices{44, 10, 3, 1});
  CHECK(counts(1e-3, 1e-2) == Indices{149, 168, 79, 1});
}

TEST_CASE("Repeated samples of a patient add nothing to a screen's significance", "[screen]") {
  const auto cohort = oc::simulate_cohort({.samples = 40, .features = 30});
  Indices twice = oc::index_range(0, 80);
  for (Index& i : twice) i %= 40;
  const oc::Significant<oc::CoxWald> screen;
  CHECK(screen
            .fit(cohort.x.select_rows(twice), cohort.survival.select_rows(twice).grouped_by(twice),
                 {})
            .p_values == screen.fit(cohort.x, cohort.survival, {}).p_values);
  CHECK(oc::independent_rows(oc::Binary({0, 1, 1, 0, 0}).grouped_by(Indices{7, 7, 7, 8, 8})) ==
        Indices{0, 1, 3});
}
