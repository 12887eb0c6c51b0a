#include <atomic>
#include <omicast/omicast.hpp>

#include "support/checks.hpp"
#include "support/toy_steps.hpp"

namespace {

/// A predictor with one fault, given as a function of the training data, the run and the new data.
struct Faulty {
  using Scores = std::function<Vector(const oc::Features& training, const oc::Run&,
                                      const oc::Features& fresh)>;

  struct Model {
    std::function<Vector(const oc::Features&)> predict;
    [[nodiscard]] static Indices inputs() { return {3}; }
  };

  Scores scores;

  [[nodiscard]] Model fit(const oc::Features& x, const oc::Run& run) const {
    return {[scores = scores, x, run](const oc::Features& fresh) { return scores(x, run, fresh); }};
  }
};

struct WrongShortcut : toy::UseColumn {
  static std::vector<oc::HeldOut> predict_folds(const oc::Features& x, const oc::Binary& y,
                                                const oc::Splits& splits, const oc::Run& run) {
    return oc::refit_folds(toy::UseColumn{0}, x, y, splits, run);
  }
};

struct DropsCovariates {
  struct Model {
    static oc::Features transform(const oc::Features& x) { return x.select_columns({0}); }
    static oc::Fields save() { return oc::Fields("selection").set("columns", Indices{0}); }
  };
  static Model fit(const oc::Features& /*x*/, const oc::Run& /*run*/) { return {}; }
};

/// A user's own step, which saves `saved_factor` in place of its `factor`.
struct Stretch {
  double factor = 2;
  double saved_factor = 2;

  [[nodiscard]] Stretch fit(const oc::Features& /*x*/, const oc::Run& /*run*/) const {
    return *this;
  }
  [[nodiscard]] oc::Features transform(const oc::Features& x) const {
    return x.scale_rows(Vector::Constant(x.rows(), factor));
  }
  [[nodiscard]] oc::Fields save() const {
    return oc::Fields("stretch").set("factor", saved_factor);
  }
  static Stretch load(const oc::Fields& fields, Index /*width*/) {
    return {fields.number("factor")};
  }
};

}  // namespace

TEST_CASE("A step conforms only if it loads as it was saved", "[catalog]") {
  const oc::StepTypes types = oc::library_steps().add<Stretch>("stretch");
  CHECK(oc::conformance_failures<oc::Binary>(Stretch{}, types).empty());
  CHECK(oc::conformance_failures<oc::Binary>(Stretch{2, 3}, types) == Names{"saves and loads"});
  check_contains(oc::conformance_failures<oc::Binary>(Stretch{}).at(0),
                 {"saves and loads", "'stretch'"});
  const Faulty unsaved{
      [](const oc::Features&, const oc::Run&, const oc::Features& x) { return x.column(3); }};
  check_contains(oc::conformance_failures<oc::Binary>(unsaved).at(0), {"has no save()"});
}

TEST_CASE("Every step of the library conforms", "[catalog]") {
  using oc::conformance_failures;
  using oc::Continuous;
  const Names none;
  CHECK(conformance_failures<Continuous>(oc::Standardize{}) == none);
  CHECK(conformance_failures<Continuous>(oc::ImputeMean{}) == none);
  CHECK(conformance_failures<Continuous>(oc::KeepAll{}) == none);
  CHECK(conformance_failures<Continuous>(oc::Log2{}) == none);
  CHECK(conformance_failures<Continuous>(oc::Cpm{}) == none);
  CHECK(conformance_failures<Continuous>(oc::LogCpm{}) == none);
  CHECK(conformance_failures<Continuous>(oc::Tmm{}) == none);
  CHECK(conformance_failures<Continuous>(oc::Tmm{.reference = oc::TmmReference::sample}) == none);
  CHECK(conformance_failures<Continuous>(oc::KeepExpressed{.min_count = 7.3}) == none);
  CHECK(conformance_failures<Continuous>(oc::each_block(oc::ToLogScale{{oc::Scale::linear}})) ==
        none);
  CHECK(conformance_failures<Continuous>(oc::each_block(oc::Tmm{}) | oc::Screen{.keep = 2} |
                                         oc::Blup{}) == none);
  CHECK(conformance_failures<Continuous>(oc::Screen{.keep = 4}) == none);
  CHECK(conformance_failures<oc::Binary>(oc::Screen{.keep = 4}) == none);
  CHECK(conformance_failures<Continuous>(oc::ForwardSelection{}) == none);
  CHECK(conformance_failures<Continuous>(oc::TopN{}) == none);
  CHECK(conformance_failures<Continuous>(oc::each_block(oc::ForwardSelection{})) == none);
  CHECK(conformance_failures<Continuous>(oc::on_columns({2, 3, 4}, oc::Standardize{})) == none);
  CHECK(conformance_failures<Continuous>(oc::Blup{}) == none);
  CHECK(conformance_failures<Continuous>(oc::Blup{.scaling = oc::Scaling::center}) == none);
  CHECK(conformance_failures<Continuous>(oc::tune(
            {1, 4}, [](int keep) { return oc::Screen{.keep = keep} | oc::Blup{}; })) == none);
  CHECK(conformance_failures<oc::Survival>(oc::Cox{}) == none);
  CHECK(conformance_failures<oc::Survival>(oc::Screen{.score = oc::CoxWald{}, .keep = 3} |
                                           oc::Cox{.firth = oc::Firth::always}) == none);
  CHECK(conformance_failures<oc::Survival>(oc::both(oc::Significant{oc::CoxScore{}},
                                                    oc::Significant{oc::MedianLogRank{}})) == none);
  CHECK(conformance_failures<oc::Survival>(oc::SurvivalForest{.trees = 30, .node_size = 5}) ==
        none);
  CHECK(conformance_failures<oc::Survival>(
            oc::VariableHunting{.repeats = 4, .forest = {.trees = 10, .node_size = 5}}) == none);
  CHECK(conformance_failures<oc::Survival>(oc::Screen{.keep = 3} | oc::Cox{}) == none);
  CHECK(conformance_failures<oc::Survival>(oc::RelapseTrait{} | oc::Blup{}) == none);
  CHECK(conformance_failures<oc::Survival>(oc::DevianceResiduals{} | oc::Blup{}) == none);
}

TEST_CASE("Every step for classes and penalties conforms", "[catalog]") {
  using oc::Binary;
  using oc::conformance_failures;
  const Names none;
  const oc::ElasticNet net{.alpha = 0.5, .folds = {3}};
  CHECK(conformance_failures<oc::Continuous>(net) == none);
  CHECK(conformance_failures<Binary>(net) == none);
  CHECK(conformance_failures<oc::Survival>(net) == none);
  CHECK(conformance_failures<Binary>(oc::StableLasso{.lasso = net, .subsamples = 10}) == none);
  CHECK(conformance_failures<oc::Continuous>(oc::BoundedStability{oc::FirstToEnter{2}, 1, 5}) ==
        none);
  CHECK(conformance_failures<Binary>(oc::UpSample{} | oc::Logistic{}) == none);
  CHECK(conformance_failures<Binary>(oc::DownSample{} | oc::NaiveBayes{}) == none);
  CHECK(conformance_failures<Binary>(oc::Screen{.score = oc::BayesF1{}, .keep = 3}) == none);
  CHECK(conformance_failures<Binary>(oc::Significant{oc::TTest{}}) == none);
  CHECK(conformance_failures<Binary>(oc::KeepFirst{3}) == none);
  CHECK(conformance_failures<Binary>(oc::Significant{oc::ModeratedT{.trend = true}}) == none);
  const oc::ModuleEigengenes eigengenes{{.power = 1, .cut = {.min_size = 2}}};
  CHECK(conformance_failures<Binary>(eigengenes) == none);
  CHECK(eigengenes.fit(oc::Random(1).normals(60, 12), {}).models.size() > 1);
  CHECK(conformance_failures<Binary>(oc::StreamScreen{oc::BayesF1{}, 5} | oc::Logistic{}) == none);
  for (const oc::PairForm form : {oc::PairForm::indicator, oc::PairForm::values}) {
    CHECK(conformance_failures<Binary>(oc::TopPairs{2, form}) == none);
    CHECK(conformance_failures<Binary>(oc::TopPairs{2, form} |
                                       (oc::KeepFirst{} | oc::Logistic{})) == none);
  }
  CHECK(conformance_failures<Binary>(oc::k_top_pairs(3, {3})) == none);
}

TEST_CASE("Every method of a comparison conforms", "[catalog]") {
  using oc::conformance_failures;
  using oc::Continuous;
  const Names none;
  CHECK(conformance_failures<Continuous>(oc::Pls{}) == none);
  CHECK(conformance_failures<Continuous>(oc::Svr{}) == none);
  CHECK(conformance_failures<Continuous>(
            oc::Svr{.kernel = oc::KernelKind::polynomial, .cost = 1}) == none);
  CHECK(conformance_failures<Continuous>(oc::BayesB{.sweeps = 60, .burn_in = 20}) == none);
  CHECK(conformance_failures<Continuous>(oc::BlockBlup{}) == none);
  CHECK(conformance_failures<Continuous>(oc::RandomPanel{4}) == none);
  CHECK(conformance_failures<oc::Binary>(oc::Choose<oc::Binary>{
            {{"pls", oc::ClassAsTrait{} | oc::Pls{2}}, {"bayes", oc::NaiveBayes{}}}}) == none);
}

TEST_CASE("The conformance suite catches each kind of fault", "[catalog]") {
  using X = const oc::Features&;
  using R = const oc::Run&;
  const auto check_breaks = [](const std::string& rule, const Faulty::Scores& scores) {
    CAPTURE(rule);
    CHECK(std::ranges::count(oc::conformance_failures<oc::Binary>(Faulty{scores}), rule) == 1);
  };
  const auto plus = [](X x, double shift) { return Vector(x.column(3).array() + shift); };
  std::atomic<int> calls = 0;
  CHECK(oc::conformance_failures<oc::Binary>(toy::UseColumn{3}).empty());
  check_breaks("is repeatable", [&](X, R, X x) { return plus(x, ++calls); });
  check_breaks("can be shared between threads", [&](X, R, X x) { return plus(x, ++calls); });
  check_breaks("ignores the thread count", [&](X, R run, X x) { return plus(x, run.threads); });
  check_breaks("gives finite values", [&](X, R, X x) { return plus(x, oc::infinity); });
  check_breaks("outlives its training data",
               [&](X old, R, X x) { return plus(x, old.column(0).sum()); });
  check_breaks("refuses or fills missing values",
               [&](X old, R, X x) { return plus(x, old.column(3).sum()); });
  check_breaks("refuses infinite values",
               [&](X old, R, X x) { return plus(x, old.column(3).sum()); });
  check_breaks("copes with constant and repeated columns",
               [&](X old, R, X x) { return plus(x, 1 / oc::mad(old.column(0))); });
  check_breaks("treats new samples one by one",
               [&](X, R, X x) { return plus(x, -x.column(3).mean()); });
  check_breaks("reads only the inputs it declares", [](X, R, X x) { return x.column(2); });
  check_breaks("scores higher for a higher outcome",
               [](X, R, X x) { return Vector(-x.column(3)); });
  CHECK(oc::conformance_failures<oc::Binary>(WrongShortcut{{3}}) ==
        Names{"shares work between folds without changing the result"});
  CHECK(oc::conformance_failures<oc::Binary>(DropsCovariates{}) == Names{"passes covariates on"});
}
