#pragma once

#include <omicast/catalog/library_recipes.hpp>
#include <omicast/catalog/standard_methods.hpp>
#include <omicast/simulate/cohort.hpp>
#include <omicast/workflow/compare.hpp>
#include <omicast/workflow/permutation_test.hpp>
#include <omicast/wrap/data.hpp>

namespace omicast {
namespace detail {

/// The data of a call. Each function below declares its options, and is then called with this.
struct Call {
  const RecipeBook& book;
  const Features& x;
  const wrap::Column& y;
  const Run& run;

  template <class Work>
  [[nodiscard]] Fields with_outcome(const Work& work) const {
    return std::visit(work, y.outcome(x));
  }
};

/// `KFold`, or the folds that were given.
struct FoldOptions {
  KFold folds{};
  Vector labels{};

  void declare(Options& option) {
    detail::declare(folds, option);
    option("stratify", folds.stratify,
           "Whether events, or the rarer class, are spread evenly over the folds.");
    option("fold_labels", labels, "Folds of your own, as a number for each sample.");
  }

  template <Outcome Y>
  [[nodiscard]] Splits split(const Y& y, std::uint64_t seed) const {
    if (labels.size() == 0) return folds.split(y, seed);
    if (folds.repeats != 1) fail("fold_labels", "given folds cannot be repeated");
    check_samples(
        "fold_labels", "the label", labels, {},
        [](double v) { return v == std::floor(v) && std::abs(v) < 1e15; }, "a whole number");
    return GivenFolds{Indices(labels.begin(), labels.end())}.split(y, seed);
  }
};

inline Fields& set_estimate(Fields& fields, const CrossValidation& result) {
  const Estimate& estimate = result.estimate;
  return fields.set("value", estimate.value)
      .set("lower", estimate.lower)
      .set("upper", estimate.upper)
      .set("features", result.folds.empty() ? undefined : result.mean_features())
      .set("stability", result.stability());
}

struct CrossValidateCall {
  Fields recipe{};
  FoldOptions folds{};

  void declare(Options& option) {
    option("recipe", recipe, "Every step of it is redone in every fold.");
    folds.declare(option);
  }

  Fields operator()(const Call& call) const {
    return call.with_outcome([&]<Outcome Y>(const Y& y) {
      const CrossValidation result =
          cross_validate(call.book.predictor<Y>(recipe), call.x, y, folds, call.run);
      Vector values(result.folds.size());
      std::ranges::transform(result.folds, values.data(), &CrossValidation::Fold::value);
      Fields fields =
          Fields().set("metric", result.metric.name).set("chance", result.metric.chance);
      return set_estimate(fields, result)
          .set("fold_values", values)
          .set("held_out_scores", result.held_out_scores())
          .set("selection_frequency", result.selection_frequency);
    });
  }
};

struct PermutationCall : CrossValidateCall {
  Permutations permutations{};

  void declare(Options& option) {
    CrossValidateCall::declare(option);
    option("count", permutations.count, "How often the outcome is shuffled.");
  }

  Fields operator()(const Call& call) const {
    return call.with_outcome([&]<Outcome Y>(const Y& y) {
      const PermutationTest test = permutation_test(call.book.predictor<Y>(recipe), call.x, y,
                                                    folds, permutations, call.run);
      return Fields()
          .set("observed", test.observed)
          .set("p_value", test.p_value)
          .set("null_values", test.null_values);
    });
  }
};

struct CompareCall {
  std::vector<Fields> methods{};
  Names standard{};
  FoldOptions folds{};
  bool choose = CompareOptions<Continuous>{}.choose;
  std::optional<Fields> preparation{};

  void declare(Options& option) {
    option("methods", methods, "Recipes, by name.");
    option("standard", standard,
           "The short names of standard methods. With no methods at all, those that suit the "
           "outcome.");
    folds.declare(option);
    option("choose", choose,
           "Whether to validate picking the best and averaging the good ones too.");
    option("preparation", preparation,
           "A transformer that precedes every method, and ignores the outcome.");
  }

  Fields operator()(const Call& call) const {
    return call.with_outcome([&]<Outcome Y>(const Y& y) {
      std::vector<Fields> all = methods;
      for (const std::string& name : methods.empty() && standard.empty()
                                         ? suitable_methods(call.x, outcome_name<Y>())
                                         : standard) {
        all.push_back(standard_method(name, outcome_name<Y>()));
      }
      CompareOptions<Y> options{.choose = choose};
      if (preparation) options.preparation = call.book.transformer<Y>(*preparation);
      return rows_of(compare(methods_of<Y>(call.book, all), call.x, y, folds, options, call.run))
          .set("metric", default_metric(y).scale.name);
    });
  }

 private:
  static Fields row_of(const Compared& method) {
    Fields row = Fields().set("name", method.name);
    return set_estimate(row, method.result)
        .set("seconds", method.seconds)
        .set("failure", method.failure);
  }

  [[nodiscard]] Fields rows_of(const Comparison& comparison) const {
    Indices order = comparison.ranking();
    std::ranges::copy(complement(order, std::ssize(comparison.methods)), std::back_inserter(order));
    std::vector<Fields> rows;
    for (const Index m : order) {
      const Estimate lead = comparison.lead(m, order.front());
      rows.push_back(row_of(comparison.methods[m])
                         .set("lead", lead.value)
                         .set("lead_lower", lead.lower)
                         .set("lead_upper", lead.upper));
    }
    Fields fields = Fields().set("methods", rows);
    return choose ? fields.set("choices",
                               std::vector{row_of(comparison.best), row_of(comparison.good)})
                  : fields;
  }
};

struct JudgeCall {
  static void declare(Options& /*option*/) {}

  Fields operator()(const Call& call) const {
    check_size("judge", "columns of scores", call.x.cols(), 1);
    return call.with_outcome([&](const auto& y) {
      check_cohort("judge", call.x, y);
      const auto metric = default_metric(y);
      return Fields()
          .set("metric", metric.scale.name)
          .set("value", metric.value(y, call.x.column(0)));
    });
  }
};

struct ModulesCall {
  ModuleOptions modules{};

  void declare(Options& option) { detail::declare(modules, option); }

  Fields operator()(const Call& call) const {
    const Modules found = find_modules(call.x, modules, call.run);
    const Eigengenes& own = found.eigengenes.front();
    std::vector<Fields> parts(own.values.cols());
    for (Index m = 0; m < own.values.cols(); ++m) {
      parts[m].set("eigengene", Vector(own.values.col(m))).set("explained", own.explained[m]);
    }
    return Fields()
        .set("labels", found.labels)
        .set("power", found.powers.front().power)
        .set("modules", parts);
  }
};

struct PathCall {
  NetOptions net{};

  void declare(Options& option) {
    option("alpha", net.alpha, "1 is the lasso, and 0 is ridge.");
    option("standardize", net.standardize,
           "Whether the penalty is on the effect of one standard deviation.");
    option("penalties", net.penalties,
           "Falling. By default they start where the first feature enters.");
    option("steps", net.steps, "How many there are then.");
    option("min_penalty_share", net.min_penalty_share, "The last penalty over the first.");
    option("weights", net.weights, "One for each sample.");
    detail::declare(net.ties, option);
  }

  Fields operator()(const Call& call) const {
    return call.with_outcome([&](const auto& y) {
      const NetPath path = net_path(call.x, y, net, call.run);
      std::vector<Fields> models;
      for (const LinearModel& model : path.models) {
        models.emplace_back()
            .set("intercept", model.intercept)
            .set("columns", model.columns)
            .set("coefficients", model.coefficients);
      }
      return Fields()
          .set("penalties", path.penalties)
          .set("explained", path.explained)
          .set("converged", path.converged ? 1 : 0)
          .set("models", std::move(models));
    });
  }
};

struct RemlCall {
  bool is_kernel = false;

  void declare(Options& option) {
    option("is_kernel", is_kernel, "Whether x is a kernel, in place of features.");
  }

  Fields operator()(const Call& call) const {
    const AnyOutcome outcome = call.y.outcome(call.x);
    const auto* y = std::get_if<Continuous>(&outcome);
    if (y == nullptr) fail("reml", "the outcome must be continuous");
    const Features& x = call.x;
    const MixedModel model =
        is_kernel ? MixedModel(Kernel(x.select_columns(x.omics_columns()).to_matrix()), *y,
                               x.select_columns(x.covariate_columns()))
                  : MixedModel(x, *y, Scaling::z_score, call.run);
    const MixedFit fit = reml(model, Likelihood::reml, call.run);
    return BlupModel{{}, fit}
        .details()
        .set("fixed_effects", fit.fixed_effects)
        .set("random_effects", fit.random_effects);
  }
};

struct SimulateCall {
  CohortDesign design{};
  Index cohort = 0;

  void declare(Options& option) {
    option("samples", design.samples, "The number of patients.");
    option("features", design.features, "The number of genes.");
    option("planted", design.planted, "How many of them have an effect.");
    option("heritability", design.heritability,
           "The share of the variance that they explain; 0 gives noise.");
    option("cohort", cohort, "Other numbers give other patients of the same population.");
  }

  Fields operator()(const Call& call) const {
    CohortDesign own = design;
    own.cohort = cohort;
    const SimulatedCohort drawn = simulate_cohort(own, call.run);
    Fields::Field values{.name = "x",
                         .is_list = true,
                         .numbers = std::vector<double>(design.samples * design.features)};
    wrap::copy_to(drawn.x, values.numbers.data(), call.run);
    Fields fields;
    fields.add(std::move(values))
        .set("names", drawn.x.features().names())
        .set("trait", drawn.trait.values())
        .set("label", drawn.label.labels());
    fields.set("time", drawn.survival.time())
        .set("event", drawn.survival.event())
        .set("columns", drawn.planted);
    return fields;
  }
};

}  // namespace detail

namespace wrap {

/// A function of the library, with options and results as `Fields`. In a result, `columns` are
/// positions from 0, and `x` is a matrix by columns, which `names` names.
struct Function {
  /// Its `type`, `help` and `options`, as of a recipe, and the `data` that it takes: "x", "y".
  Fields description;
  std::function<Fields(const Fields& options, const detail::Call&)> call;

  template <class Body>
  static Function of(const std::string& name, const Names& data, const std::string& help) {
    const auto read = [name](const Fields& given, Body& body) {
      Options options(name, given);
      body.declare(options);
      return options.finish();
    };
    Body defaults;
    return {Fields(name).set("help", help).set("data", data).set("options", read({}, defaults)),
            [read](const Fields& given, const detail::Call& with) {
              Body body;
              read(given, body);
              return body(with);
            }};
  }
};

inline std::vector<Function> functions() {
  return {Function::of<detail::CrossValidateCall>(
              "cross_validate", {"x", "y"}, "Estimates how well a recipe will do on new patients."),
          Function::of<detail::PermutationCall>("permutation_test", {"x", "y"},
                                                "Repeats a cross-validation on shuffled outcomes."),
          Function::of<detail::CompareCall>("compare", {"x", "y"},
                                            "Cross-validates many methods on the same folds."),
          Function::of<detail::JudgeCall>("judge", {"x", "y"},
                                          "The r2, AUC or concordance of one column of scores."),
          Function::of<detail::PathCall>("net_path", {"x", "y"},
                                         "The elastic net at each of a row of penalties."),
          Function::of<detail::RemlCall>("reml", {"x", "y"},
                                         "The variances and effects of a mixed model."),
          Function::of<detail::ModulesCall>("find_modules", {"x"},
                                            "Finds co-expression modules as WGCNA does."),
          Function::of<detail::SimulateCall>("simulate_cohort", {},
                                             "Draws a cohort with a planted signature.")};
}

/// The `recipes` of the book and the `functions`, from which a wrapper makes its own.
inline Fields describe(const RecipeBook& book) {
  std::vector<Fields> descriptions;
  for (const Function& function : functions()) descriptions.push_back(function.description);
  return Fields().set("recipes", book.describe()).set("functions", descriptions);
}

/// Calls the function that is the `type` of `options`.
inline Fields call(const RecipeBook& book, const Fields& options, const Features& x,
                   const Column& y, const Run& run) {
  for (const Function& function : functions()) {
    if (function.description.text("type") == options.text("type")) {
      return function.call(options, {book, x, y, run});
    }
  }
  detail::fail("call", "there is no function '", options.text("type"), "'");
}

/// A run that asks the host for an interrupt, which may be slow, at most twenty times a second.
inline Run host_run(double threads, double seed, std::function<bool()> is_interrupted) {
  detail::check_between("threads", "their number", threads, 1, 1024);
  if (seed != std::floor(seed) || seed < 0 || seed > 0x1p53) {
    detail::fail("seed", "it is ", seed, "; it must be a whole number from 0 to 2^53");
  }
  using Clock = std::chrono::steady_clock;
  struct Watch {
    Clock::time_point last = Clock::now();
    bool is_set = false;
  };
  return {.threads = static_cast<int>(threads),
          .seed = static_cast<std::uint64_t>(seed),
          .cancelled = [watch = std::make_shared<Watch>(), host = std::this_thread::get_id(),
                        ask = std::move(is_interrupted)] {
            if (std::this_thread::get_id() != host) return false;
            if (!watch->is_set && Clock::now() - watch->last > std::chrono::milliseconds(50)) {
              *watch = {Clock::now(), ask()};
            }
            return watch->is_set;
          }};
}

}  // namespace wrap
}  // namespace omicast
