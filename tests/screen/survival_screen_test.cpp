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
}

TEST_CASE("A patient counts by the mean of their samples", "[screen]") {
  const Indices patients{7, 7, 7, 7, 8, 8};
  const oc::Features x = oc::with_covariates(vec({1, 2, 4, 8, 3, 5}), vec({1, 1, 1, 1, 2, 2}));
  const auto [by_class, labels] =
      oc::patient_means(x, oc::Binary({0, 0, 1, 1, 0, 0}).grouped_by(patients));
  CHECK(by_class.column(0) == vec({1.5, 6, 4}));
  CHECK(by_class.covariate_columns() == Indices{1});
  CHECK(labels.labels() == vec({0, 1, 0}));
  const auto trait_means = [&](const Vector& trait) -> Vector {
    return oc::patient_means(x, oc::Continuous(trait).grouped_by(patients)).second.values();
  };
  CHECK(trait_means(vec({1, 1, 2, 2, 1, 1})) == vec({1, 2, 1}));
  CHECK(trait_means(vec({1, 2, 6, 7, 0, 1})) == vec({1.5, 0.5}));
  const oc::Survival y({2, 2, 5, 5, 1, 1}, {1, 1, 1, 1, 0, 0});
  const auto [earliest, follow_up] = oc::patient_means(x, y.grouped_by(patients));
  CHECK(earliest.column(0) == vec({6, 4}));
  CHECK(follow_up.time() == vec({5, 1}));

  const oc::Binary thrice = oc::Binary({0, 0, 0, 1, 1, 1}).grouped_by(Indices{0, 0, 0, 1, 1, 1});
  const Vector means =
      oc::patient_means(vec({0.1, 0.1, 0.1, 1, oc::undefined, 1}), thrice).first.column(0);
  CHECK(means[0] == 0.1);
  CHECK(std::isnan(means[1]));
}

TEST_CASE("A class with more replicates does not make a screen flatter", "[screen]") {
  Indices patients = oc::index_range(0, 170);
  for (Index& i : patients) i = i < 10 ? i : 10 + (i - 10) / 4;
  Vector labels = Vector::Zero(170);
  labels.head(10).setOnes();
  const Vector p_values =
      oc::Significant<oc::ModeratedT>{}
          .fit(oc::Random(1).normals(170, 2000), oc::Binary(labels).grouped_by(patients), {})
          .p_values;
  CHECK((p_values.array() < 0.05).count() < 140);
}

TEST_CASE("The order of a patient's samples does not change a screen", "[screen]") {
  const auto cohort = oc::simulate_cohort({.samples = 60, .features = 30});
  Indices patients = oc::index_range(0, 60);
  for (Index& i : patients) i %= 25;
  const oc::Survival y = cohort.survival.select_rows(patients).grouped_by(patients);
  const Indices order = oc::Random(1).permutation(60);
  const oc::Significant<oc::CoxWald> screen;
  CHECK(gap(screen.fit(cohort.x.select_rows(order), y.select_rows(order), {}).p_values,
            screen.fit(cohort.x, y, {}).p_values) < 1e-9);
}

TEST_CASE("A feature without a finite estimate gets the chance of its order", "[screen]") {
  const oc::Survival y({1, 1, 2, 3, 4, 5, 6, 7}, {1, 1, 1, 1, 1, 0, 0, 0});
  Matrix x(8, 3);
  x << vec({1, 1, 0, 0, 0, 0, 0, 0}), y.time(), vec({0, 0, 0, 0, 0, 0, 0, 1});
  const Vector chances = vec({2. / 8 / 7, 2. / 8 / 7 / 6 / 5 / 4, 3. / 8});
  CHECK(gap(oc::CoxWald{}.p_values(x, y, {}).cwiseQuotient(chances), vec({2, 2, 2})) < 1e-9);
  CHECK(oc::Screen{.score = oc::CoxWald{}, .keep = 2}.fit(x, y, {}).selected() == Indices{1, 0});
}

TEST_CASE("A feature that orders the events only beside a covariate gets no credit", "[screen]") {
  const oc::Survival y({1, 2, 3, 4, 5, 6, 7, 8}, {1, 1, 1, 1, 1, 1, 1, 1});
  const Vector age = vec({3, -4, 5, 0, -6, 7, -2, 1});
  CHECK(oc::CoxWald{}.p_values(oc::with_covariates(Vector(age - y.time()), age), y, {})[0] == 1);
}
