// Our side of a comparison. `peer-jobs JOB[@SHAPE] DIR` writes the job's input, our answer and our
// times to DIR, as files of doubles for the peer's script.

#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <omicast/io/feature_table.hpp>
#include <omicast/io/kmer_output.hpp>
#include <omicast/io/kmer_samples.hpp>
#include <omicast/omicast.hpp>

#include "../simulated_store.hpp"
#include "exchange.hpp"

namespace {

void forward_selection(const Exchange& exchange) {
  const auto cohort = exchange.put_cohort(153, 15'536);
  exchange.time([&](const oc::Run& run) {
    const auto steps = oc::forward_selection(cohort.x, cohort.trait, oc::no_limit, run);
    oc::Matrix answer(2, std::ssize(steps));
    for (oc::Index k = 0; k < answer.cols(); ++k) {
      answer(0, k) = static_cast<double>(steps[k].feature + 1);
      answer(1, k) = steps[k].predictability;
    }
    return answer;
  });
}

void top_n_curve(const Exchange& exchange) {
  const auto cohort = exchange.put_cohort(285, 15'536);
  exchange.time([&](const oc::Run& run) {
    const oc::TopNCurve curve = oc::top_n_curve(cohort.x, cohort.trait, oc::no_limit, run);
    return oc::detail::side_by_side({curve.predictability, curve.lambda});
  });
}

void blup_wide(const Exchange& exchange) {
  const auto cohort = exchange.put_cohort(285, 381'602);
  oc::GivenFolds folds;
  for (oc::Index i = 0; i < cohort.x.rows(); ++i) folds.labels.push_back(i % 10);
  // Not timed. The peak memory is to cover pipelines that scale, screen and fit in each fold.
  if (exchange.shape().is_paper()) {
    oc::cross_validate(oc::Standardize{} | oc::Screen{.keep = 100'000} | oc::Blup{}, cohort.x,
                       cohort.trait, folds, {.threads = 2});
  }
  exchange.time([&](const oc::Run& run) {
    const oc::Kernel kernel = oc::linear_kernel(cohort.x, oc::Scaling::z_score, run);
    return oc::cross_validate(oc::KernelBlup{kernel}, oc::kernel_samples(kernel), cohort.trait,
                              folds, run)
        .held_out_scores();
  });
}

void reml_large(const Exchange& exchange) {
  auto cohort = exchange.put_cohort(3000, 4000);
  const oc::Kernel kernel = oc::linear_kernel(std::exchange(cohort.x, {}));
  exchange.put("x", kernel.matrix());
  exchange.time([&](const oc::Run& run) {
    const oc::MixedFit fit = oc::reml({kernel, cohort.trait}, oc::Likelihood::reml, run);
    return oc::Vector(
        (oc::Vector(2 + fit.random_effects.size()) << fit.va, fit.ve, fit.random_effects)
            .finished());
  });
}

void read_table(const Exchange& exchange) {
  const std::filesystem::path path = exchange.folder() / "table.tsv";
  {
    const oc::Features x = exchange.shape().cohort({533, 20'530}).x;
    std::ofstream out(path);
    out << std::fixed << std::setprecision(4) << "gene";
    for (oc::Index i = 0; i < x.rows(); ++i) out << "\tpatient" << i;
    for (oc::Index j = 0; j < x.cols(); ++j) {
      out << "\ngene" << j;
      for (const double value : x.column(j)) {
        oc::is_defined(value) ? out << '\t' << value : out << "\tNA";
      }
    }
    out << '\n';
  }
  const auto sums = [](const oc::Features& x) {
    oc::Vector sum = oc::Vector::Zero(x.rows());
    for (oc::Index j = 0; j < x.cols(); ++j) {
      const oc::Vector values = x.column(j);
      sum += values.array().isNaN().select(0, values);
    }
    return sum;
  };
  exchange.time([&](const oc::Run& run) { return oc::io::read_feature_table(path, run).values; },
                sums);
}

void tmm(const Exchange& exchange) {
  oc::Matrix counts = exchange.shape().cohort({495, 20'000}).x.to_matrix();
  oc::Random random(1);
  const oc::Vector depths = 0.5 * random.normals(counts.rows(), 1);
  for (auto gene : counts.colwise()) {
    const double level = 6 + 4 * random.normals(1, 1)(0) - gene.mean();
    gene = (((gene + depths).array() + level) * std::numbers::ln2).exp().floor();
  }
  const oc::Features x = exchange.shape().stored(std::move(counts));
  exchange.put("x", x);
  exchange.time([&](const oc::Run& run) { return oc::tmm(x, {}, run).factors; });
}

void cox_screen(const Exchange& exchange) {
  const auto cohort = exchange.put_cohort(533, 20'530);
  exchange.time([&](const oc::Run& run) {
    return oc::cox_screen(cohort.x, cohort.survival, {}, run).wald_z();
  });
}

void log_rank_screen(const Exchange& exchange) {
  const auto cohort = exchange.put_cohort(533, 20'530);
  exchange.time(
      [&](const oc::Run& run) { return oc::log_rank_screen(cohort.x, cohort.survival, run); });
}

void survival_forest(const Exchange& exchange) {
  const auto cohort = exchange.put_cohort(533, 75);
  const oc::Index trees = cohort.x.rows() > 1000 ? 20 : 500;
  const oc::Index node_size = cohort.x.rows() < 100 ? 3 : 15;
  const oc::SurvivalForest forest{.trees = trees, .node_size = node_size};
  exchange.put("settings", oc::Numbers(oc::Indices{trees, node_size}).values);
  exchange.time([&](const oc::Run& run) {
    return oc::Vector::Constant(1, forest.fit(cohort.x, cohort.survival, run).out_of_bag_error);
  });
}

/// The peer judges the objective, so the answer is each penalty's intercept and coefficients.
template <oc::Outcome Y>
void time_path(const Exchange& exchange, const oc::Features& x, const Y& y,
               const oc::NetOptions& options = {}) {
  oc::NetPath path;
  const auto job = [&](const oc::Run& run) {
    path = oc::net_path(x, y, options, run);
    return oc::Features();
  };
  exchange.time(job, [&](const oc::Features&) {
    oc::Matrix answer = oc::Matrix::Zero(x.cols() + 2, path.penalties.size());
    for (oc::Index m = 0; m < answer.cols(); ++m) {
      const oc::LinearModel& model = path.models[m];
      answer.col(m).head(2) << path.penalties[m], model.intercept;
      for (oc::Index k = 0; k < model.coefficients.size(); ++k) {
        answer(2 + model.columns[k], m) = model.coefficients[k];
      }
    }
    return answer;
  });
}

void lasso_path(const Exchange& exchange) {
  const auto cohort = exchange.put_cohort(285, 15'536);
  time_path(exchange, cohort.x, cohort.trait);
}

void logistic_path(const Exchange& exchange) {
  const auto cohort = exchange.put_cohort(285, 15'536);
  time_path(exchange, cohort.x, cohort.label);
}

void cox_path(const Exchange& exchange) {
  const auto cohort = exchange.put_cohort(533, 20'530);
  time_path(exchange, cohort.x, cohort.survival, {.min_penalty_share = 0.05});
}

void logistic_net(const Exchange& exchange) {
  const auto cohort = exchange.put_cohort(285, 15'536);
  time_path(exchange, cohort.x, cohort.label, {.alpha = 0.01});
}

void cox_net(const Exchange& exchange) {
  const auto cohort = exchange.put_cohort(285, 15'536);
  time_path(exchange, cohort.x, cohort.survival, {.alpha = 0.01});
}

/// A row for each sample and a column for each split, with 1 where it is held out.
oc::Splits put_splits(const Exchange& exchange, oc::Splits splits, oc::Index samples) {
  oc::Matrix held_out = oc::Matrix::Zero(samples, std::ssize(splits));
  for (oc::Index s = 0; s < held_out.cols(); ++s) {
    for (const oc::Index i : splits[s].test) held_out(i, s) = 1;
  }
  exchange.put("held_out", held_out);
  return splits;
}

void lasso_cv(const Exchange& exchange) {
  const auto cohort = exchange.put_cohort(285, 15'536);
  const oc::Splits splits =
      put_splits(exchange, oc::KFold{}.split(cohort.trait, 1), cohort.x.rows());
  exchange.time([&](const oc::Run& run) {
    return oc::net_curve(cohort.x, cohort.trait, splits, {}, oc::NetError::deviance, run).error;
  });
}

void stability(const Exchange& exchange) {
  const auto cohort = exchange.put_cohort(374, 500);
  const double penalty = oc::StableLasso{}.lasso.fit(cohort.x, cohort.label, {}).penalty;
  const oc::Index subsamples =
      std::clamp<oc::Index>(400'000'000 / cohort.x.rows() / cohort.x.cols(), 50, 2000);
  exchange.put("settings", oc::Vector{{penalty, static_cast<double>(subsamples)}});
  oc::Stability recipe{oc::Lasso{.penalty = penalty}};
  recipe.subsamples = subsamples;
  exchange.time(
      [&](const oc::Run& run) { return recipe.fit(cohort.x, cohort.label, run).frequency; });
}

void bayes_rank(const Exchange& exchange) {
  const auto cohort = exchange.put_cohort(374, 200'000);
  const oc::Splits splits =
      put_splits(exchange, oc::KFold{5}.split(cohort.label, 1), cohort.x.rows());
  exchange.time(
      [&](const oc::Run& run) { return oc::bayes_f1(cohort.x, cohort.label, splits, 1, run); });
}

void pair_scan(const Exchange& exchange) {
  const auto cohort = exchange.put_cohort(186, 6100);
  put_splits(exchange, {{}}, cohort.x.rows());
  exchange.time([&](const oc::Run& run) {
    return oc::Vector::Constant(1, oc::top_pairs(cohort.x, cohort.label, 1, run).front().score);
  });
}

void pair_cv(const Exchange& exchange) {
  const auto cohort = exchange.put_cohort(186, 6100);
  const oc::Splits splits =
      put_splits(exchange, oc::KFold{10, 100}.split(cohort.label, 1), cohort.x.rows());
  exchange.time([&](const oc::Run& run) {
    oc::Vector scores(splits.size());
    std::ranges::transform(oc::top_pairs(cohort.x, cohort.label, splits, 1, run), scores.data(),
                           [](const oc::FeaturePairs& pairs) { return pairs.front().score; });
    return scores;
  });
}

/// Reads of a transcriptome of 20,000 genes, at depths that differ as real ones do.
void kmer_count(const Exchange& exchange) {
  const std::filesystem::path path = exchange.folder() / "reads.fastq";
  {
    std::ofstream out(path);
    const oc::SimulatedReads cohort(
        {.reads = 100'000, .genes = 20'000, .gene_length = 1000, .error_rate = 0.005});
    for (oc::Index written = 0, part = 0; written < 2'000'000; ++part) {
      for (const std::string& read : cohort.reads(part)) {
        if (written++ < 2'000'000) {
          out << "@read" << written << '\n'
              << read << "\n+\n"
              << std::string(read.size(), 'I') << '\n';
        }
      }
    }
  }
  std::optional<oc::KmerList> list;
  const auto job = [&](const oc::Run& run) {
    list = oc::io::count_sample({"reads", {path}}, {}, oc::Scratch(exchange.folder()), run);
    return oc::Features();
  };
  exchange.time(job, [&](const oc::Features&) {
    return oc::Vector{
        {static_cast<double>(list.value().size()), static_cast<double>(list.value().total())}};
  });
}

void kmer_merge(const Exchange& exchange) {
  const std::filesystem::path path = exchange.folder() / "table.tsv";
  {
    const oc::io::PendingFile file(path);
    oc::io::write_kmer_table(file, simulated_store(1'000'000, 100, {.scratch = exchange.folder()}),
                             {.threads = 2});
    file.commit();
  }
  oc::KmerCounts counts;
  const auto job = [&](const oc::Run& run) {
    counts = oc::io::read_kmer_table(path, {.place = {.scratch = exchange.folder()}}, run);
    const oc::io::PendingFile file(exchange.folder() / "contigs.tsv");
    oc::io::write_contig_table(file, oc::merge_kmers(counts, {}, run), run);
    return oc::Features();
  };
  exchange.time(job, [&](const oc::Features&) { return std::exchange(counts, {}).sums(); });
}

/// Shared factors link the modules, and the features outside them.
oc::Features linked_modules(const Shape& shape) {
  if (shape.is_table()) return shape.cohort({}).x;
  const auto [samples, features] = shape.size({437, 8000});
  const oc::Index modules = std::max<oc::Index>(features / 320, 2);
  const auto cohort =
      oc::simulate_modules({.samples = samples,
                            .features = features,
                            .modules = modules,
                            .module_size = std::min<oc::Index>(200, features / modules),
                            .prognostic = std::min<oc::Index>(modules, 4),
                            .opposed_share = 0.3});
  const auto shared =
      oc::simulate_cohort({.samples = samples, .features = features, .factor_share = 0.9});
  return shape.stored(cohort.x.to_matrix() + shared.x.to_matrix() / 2);
}

void modules(const Exchange& exchange) {
  const oc::Features x = linked_modules(exchange.shape());
  exchange.put("x", x);
  exchange.time([&](const oc::Run& run) {
    return oc::Numbers(oc::find_modules(x, {.power = 6}, run).labels).values;
  });
}

void moderated_t(const Exchange& exchange) {
  const auto cohort = exchange.put_cohort(63, 54'675);
  exchange.time([&](const oc::Run& run) {
    const oc::ModeratedFit fit = oc::ModeratedT{}.test(cohort.x, cohort.label, run);
    return oc::detail::side_by_side({fit.t, fit.p_values});
  });
}

/// The answer is the predictions for new patients, which are not timed.
template <class Recipe>
void time_fit(const Exchange& exchange, const Recipe& recipe) {
  const auto cohort = exchange.put_cohort(285, 15'536);
  const auto fresh = exchange.shape().cohort({500, 15'536}, 1);
  exchange.put("new_x", fresh.x);
  exchange.put("new_y", fresh.trait.values());
  oc::ModelOf<Recipe, oc::Continuous> model;
  const auto job = [&](const oc::Run& run) {
    model = recipe.fit(cohort.x, cohort.trait, run);
    return oc::Features();
  };
  exchange.time(job, [&](const oc::Features&) { return model.predict(fresh.x); });
}

void pls(const Exchange& exchange) { time_fit(exchange, oc::Pls{.components = 10}); }
void svr(const Exchange& exchange) { time_fit(exchange, oc::Svr{.cost = 1, .gamma = 1}); }
void bayes_b(const Exchange& exchange) {
  time_fit(exchange, oc::BayesB{.sweeps = 1500, .chains = 1});
}

}  // namespace

int main(int argc, char** argv) try {
  const std::map<std::string, void (*)(const Exchange&)> jobs{
      {"forward-selection", forward_selection},
      {"top-n-curve", top_n_curve},
      {"blup-wide", blup_wide},
      {"reml-large", reml_large},
      {"read-table", read_table},
      {"tmm", tmm},
      {"cox-screen", cox_screen},
      {"logrank-screen", log_rank_screen},
      {"survival-forest", survival_forest},
      {"lasso-path", lasso_path},
      {"logistic-path", logistic_path},
      {"cox-path", cox_path},
      {"logistic-net", logistic_net},
      {"cox-net", cox_net},
      {"lasso-cv", lasso_cv},
      {"stability", stability},
      {"bayes-rank", bayes_rank},
      {"pair-scan", pair_scan},
      {"pair-cv", pair_cv},
      {"kmer-count", kmer_count},
      {"kmer-merge", kmer_merge},
      {"modules", modules},
      {"moderated-t", moderated_t},
      {"pls", pls},
      {"svr", svr},
      {"bayes-b", bayes_b}};
  const std::string job = argc == 3 ? argv[1] : "";
  const std::string name = job.substr(0, job.find('@'));
  if (!jobs.contains(name)) throw std::runtime_error("usage: peer-jobs JOB[@SHAPE] DIR");
  jobs.at(name)({argv[2], Shape(name == job ? "" : job.substr(name.size() + 1))});
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
