#pragma once

#include <omicast/catalog/detail/run_time_steps.hpp>
#include <omicast/classify/naive_bayes.hpp>
#include <omicast/classify/top_pairs.hpp>
#include <omicast/mixed/block_blup.hpp>
#include <omicast/mixed/forward_selection.hpp>
#include <omicast/mixed/top_n.hpp>
#include <omicast/network/modules.hpp>
#include <omicast/preprocess/expressed.hpp>
#include <omicast/preprocess/impute.hpp>
#include <omicast/preprocess/log.hpp>
#include <omicast/preprocess/per_million.hpp>
#include <omicast/preprocess/resample.hpp>
#include <omicast/preprocess/standardize.hpp>
#include <omicast/regression/bayes_b.hpp>
#include <omicast/regression/logistic.hpp>
#include <omicast/regression/pls.hpp>
#include <omicast/regression/stability.hpp>
#include <omicast/regression/svr.hpp>
#include <omicast/survival/cox.hpp>
#include <omicast/survival/traits.hpp>
#include <omicast/survival/variable_hunting.hpp>

namespace omicast {
namespace detail {

inline void declare(Scaling& scaling, Options& option) {
  option("scaling", scaling, {"z_score", "center"},
         "What is done to each feature; center is for features that share a unit.");
}

inline void declare(Ties& ties, Options& option) {
  option("ties", ties, {"efron", "breslow"}, "The rule for tied survival times.");
}

inline void declare(KFold& folds, Options& option) {
  option("folds", folds.folds, "The number of folds.");
  option("repeats", folds.repeats, "How often they are drawn.");
}

inline void declare(ElasticNet& net, Options& option) {
  option("alpha", net.alpha, "1 is the lasso, and 0 is ridge.");
  option("penalty", net.penalty, "As glmnet's lambda. By default cross-validation chooses it.");
  option("rule", net.rule, {"least_error", "one_standard_error"}, "How the penalty is chosen.");
  option("error", net.error, {"deviance", "squared"}, "What that choice minimises, for classes.");
  declare(net.folds, option);
  option("standardize", net.standardize,
         "Whether the penalty is on the effect of one standard deviation.");
  declare(net.ties, option);
}

inline void declare(Firth& firth, Options& option) {
  option("firth", firth, {"never", "if_separated", "always"}, "When to use Firth's penalty.");
}

inline void declare(SurvivalForest& forest, Options& option) {
  option("trees", forest.trees, "The number of trees.");
  option("candidates", forest.candidates,
         "The features tried at a node. By default the square root of their number.");
  option("node_size", forest.node_size,
         "A node of less than twice this many samples is a leaf. By default 15, or less in a small "
         "cohort.");
  option("cuts", forest.cuts, "The random cuts tried for a feature; 0 for all.");
  option("bag_share", forest.bag_share, "The share of the patients that a tree sees.");
}

inline void declare(ModuleOptions& modules, Options& option) {
  option("correlation", modules.correlation, {"pearson", "biweight"}, "The kind of correlation.");
  option("network", modules.network, {"unsigned_links", "signed_links", "positive_links"},
         "Whether opposed features are linked.");
  option("power", modules.power,
         "The soft power. By default the fit to a scale-free network chooses it.");
  option("min_size", modules.cut.min_size, "The size of the smallest module.");
  option("depth", modules.cut.depth, "From 0 to 4; a deeper split gives more and smaller modules.");
  option("min_membership", modules.min_membership, "Weaker members leave their module.");
  option("merge_height", modules.merge_height,
         "Modules merge if their eigengenes correlate above 1 less this.");
}

template <class Book>
void add_preparations(Book& book) {
  book.template add<Standardize>("standardize", "Z-scores each feature.");
  book.template add<ImputeMean>("impute_mean", "Fills missing values with the training mean.");
  book.template add<Log2>("log2", "Takes the logarithm to base 2.", [](Log2& r, Options& option) {
    option("offset", r.offset, "What is added first.");
  });
  book.template add<Cpm>("cpm", "Counts per million.");
  book.template add<LogCpm>("log_cpm", "Log2 counts per million.", [](LogCpm& r, Options& option) {
    option("prior_count", r.prior_count, "What is added to a count in an average library.");
  });
  book.template add<Tmm>(
      "tmm", "Counts per million after the trimmed mean of M-values.", [](Tmm& r, Options& option) {
        option("log", r.log, "Whether to take logarithms.");
        option("prior_count", r.prior_count, "What is added to a count in an average library.");
        option("reference", r.reference, {"average", "sample"},
               "With sample, as in edgeR, the model holds one patient's counts.");
      });
  book.template add<KeepExpressed>(
      "keep_expressed", "Keeps the genes with enough counts.",
      [](KeepExpressed& r, Options& option) {
        option("min_count", r.min_count,
               "The count that a sample needs in a library of the median size.");
        option("min_share", r.min_share, "Ten samples must have it, and this share of the others.");
        option("min_total", r.min_total, "The least count over all samples.");
      });
  book.template add<ModuleEigengenes>(
      "module_eigengenes", "One column for each co-expression module.",
      [](ModuleEigengenes& r, Options& option) { declare(r.options, option); });
  book.template add<EachBlockOf>(
      "each_block", "Applies a transformer to each omics block.",
      [](EachBlockOf& r, Options& option) { option("step", r.step, "The transformer."); });
  book.template add<DevianceResiduals>(
      "deviance_residuals",
      "Trains later steps on the deviance residuals of survival, as a trait.");
  book.template add<RelapseTrait>("relapse_trait",
                                  "Trains later steps on 1 - min(time / horizon, 1), as a trait.",
                                  [](RelapseTrait& r, Options& option) {
                                    option("horizon", r.horizon, "In the unit of the times.");
                                  });
  book.template add<ClassAsTrait>("class_as_trait",
                                  "Trains later steps on the classes as a trait of 0 and 1.");
  book.template add<UpSample>("up_sample",
                              "Trains later steps on classes made equal by repeating samples.");
  book.template add<DownSample>("down_sample",
                                "Trains later steps on classes made equal by leaving out samples.");
}

template <class Book>
void add_selectors(Book& book) {
  using Screening = Screen<NamedScore>;
  using Testing = Significant<NamedScore>;
  book.template add<Screening>("screen", "Keeps the features that score best one at a time.",
                               [](Screening& r, Options& option) {
                                 option("keep", r.keep, "How many.");
                                 option("by", r.score.kind, NamedScore::names(),
                                        "The score. Correlation takes any outcome.");
                               });
  book.template add<Testing>(
      "significant", "Keeps the features that a test finds below a false discovery rate.",
      [](Testing& r, Options& option) {
        r.test.kind = NamedScore::Kind::moderated_t;
        option("test", r.test.kind, pick(NamedScore::names(), index_range(0, NamedScore::tests)),
               "The last three are for survival.");
        option("fdr", r.fdr, "The rate; 1 keeps all.");
      });
  book.template add<Panel>(
      "panel", "Keeps the named features; without names, only the covariates.",
      [](Panel& r, Options& option) { option("names", r.names, "The features."); });
  book.template add<RandomPanel>("random_panel", "Keeps features at random.",
                                 [](RandomPanel& r, Options& option) {
                                   option("keep", r.keep, "How many.");
                                   option("draw", r.draw, "Each number gives another panel.");
                                 });
  book.template add<SelectedBy>("selected_by", "Keeps the features that another recipe uses.",
                                [](SelectedBy& r, Options& option) {
                                  option("recipe", r.recipe, "A predictor or a transformer.");
                                });
  book.template add<BothOf>("both", "Keeps the features that two recipes both use.",
                            [](BothOf& r, Options& option) {
                              option("first", r.first, "It gives the order.");
                              option("second", r.second, "It also chooses from all features.");
                            });
  book.template add<ForwardSelection>(
      "forward_selection", "Adds features while BLUP's leave-one-out predictability rises.",
      [](ForwardSelection& r, Options& option) {
        option("max_features", r.max_features, "By default there is no limit.");
      });
  book.template add<TopN>(
      "top_n", "Keeps the most correlated features, up to the peak of BLUP's predictability.",
      [](TopN& r, Options& option) {
        option("max_features", r.max_features, "By default there is no limit.");
      });
  book.template add<StableLasso>(
      "stable_lasso", "Keeps the features that the lasso chooses in most subsamples.",
      [](StableLasso& r, Options& option) {
        option("subsamples", r.subsamples, "How many are drawn.");
        option("patient_share", r.patient_share, "Of the patients, in each.");
        option("threshold", r.threshold, "The share of the subsamples that a feature needs.");
        declare(r.lasso, option);
      });
  book.template add<BoundedStability<>>(
      "bounded_stability", "Stability selection with a bound on the false selections.",
      [](BoundedStability<>& r, Options& option) {
        option("keep", r.step.keep, "How many features each half of the patients chooses.");
        option("false_selections", r.false_selections, "At most how many are expected.");
        option("pairs", r.pairs, "How often the patients are halved.");
        option("bound", r.bound, {"general", "unimodal"},
               "The second is tighter, and assumes more.");
      });
  book.template add<VariableHunting>(
      "variable_hunting", "Keeps the features that survival forests choose most often.",
      [](VariableHunting& r, Options& option) {
        option("repeats", r.repeats, "The number of hunts.");
        option("feature_share", r.feature_share, "Of the features, in each hunt.");
        option("patient_share", r.patient_share, "Of the patients, in each hunt.");
        option("events_per_feature", r.events_per_feature, "Limits the size of the panel.");
        declare(r.forest, option);
      });
  book.template add<TopPairs>("top_pairs",
                              "The pairs of features whose order best tells the class.",
                              [](TopPairs& r, Options& option) {
                                option("count", r.count, "How many pairs.");
                                option("form", r.form, {"indicator", "values"},
                                       "One column for a pair's order, or its two features.");
                              });
}

template <class Book>
void add_predictors(Book& book) {
  book.template add<Blup>("blup", "Ridge regression with its penalty from the likelihood.",
                          [](Blup& r, Options& option) {
                            declare(r.scaling, option);
                            option("likelihood", r.likelihood, {"reml", "ml"},
                                   "What the variances maximise.");
                          });
  book.template add<BlockBlup>("block_blup",
                               "BLUP with a variance of its own for each omics block.",
                               [](BlockBlup& r, Options& option) { declare(r.scaling, option); });
  book.template add<ElasticNet>("elastic_net",
                                "The lasso, ridge or a mix: linear, logistic or Cox.", declare);
  book.template add<Pls>("pls", "Partial least squares regression.", [](Pls& r, Options& option) {
    option("components", r.components, "By default cross-validation chooses their number.");
    option("max_components", r.max_components, "The most that it tries.");
    declare(r.folds, option);
    declare(r.scaling, option);
  });
  book.template add<BayesB>(
      "bayes_b", "Bayesian regression in which only some features have an effect.",
      [](BayesB& r, Options& option) {
        option(
            "sweeps", r.sweeps,
            "Of each chain, with its burn-in. By default from 1,500 up, until the chains agree.");
        option("burn_in", r.burn_in, "The sweeps that are discarded.");
        option("chains", r.chains, "The number of chains.");
        option("share", r.share, "The share of the features expected to have an effect.");
        option("share_weight", r.share_weight, "How many features that belief is worth.");
        option("explained", r.explained,
               "The share of the variance that they are expected to explain.");
      });
  book.template add<Svr>(
      "svr", "Support-vector regression. Its model holds training samples' values.",
      [](Svr& r, Options& option) {
        option("kernel", r.kernel, {"rbf", "polynomial"}, "The kind of kernel.");
        option("cost", r.cost, "By default cross-validation chooses it.");
        option("gamma", r.gamma, "Of the RBF kernel, times the number of features. Likewise.");
        option("degree", r.degree, "Of the polynomial kernel. Likewise.");
        option("epsilon", r.epsilon, "Errors below so many standard deviations cost nothing.");
        option("tolerance", r.tolerance, "Of the solver.");
        declare(r.folds, option);
      });
  book.template add<Logistic>("logistic", "Logistic regression.",
                              [](Logistic& r, Options& option) { declare(r.firth, option); });
  book.template add<NaiveBayes>("naive_bayes", "Gaussian naive Bayes.");
  book.template add<Cox>("cox", "Cox regression.", [](Cox& r, Options& option) {
    declare(r.ties, option);
    declare(r.firth, option);
  });
  book.template add<SurvivalForest>("survival_forest", "A random survival forest.", declare);
  book.template add<ChooseAmong>(
      "choose", "Chooses among methods by cross-validation within the training samples.",
      [](ChooseAmong& r, Options& option) {
        option("methods", r.methods, "The recipes to choose among.");
        option("choice", r.choice, {"best", "good"},
               "The best alone, or the mean of those within one standard error of it.");
        declare(r.folds, option);
      });
}

}  // namespace detail

/// The library's steps by name, for programs and wrappers. Add your own to it. It is a template
/// only so that a program that does not call it need not compile every method.
template <class Book = RecipeBook>
Book library_recipes() {
  Book book;
  detail::add_preparations(book);
  detail::add_selectors(book);
  detail::add_predictors(book);
  return book;
}

}  // namespace omicast
