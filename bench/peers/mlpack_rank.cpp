// The mean F1 of mlpack's naive Bayes on each of some features, on two threads.

#include <mlpack/core.hpp>
#include <mlpack/methods/naive_bayes.hpp>
#include <string>
#include <thread>

#include "exchanged.hpp"

namespace {

struct Fold {
  arma::uvec train;
  arma::uvec test;
};

double mean_f1(const arma::rowvec& values, const arma::Row<std::size_t>& labels,
               const std::vector<Fold>& folds) {
  double sum = 0;
  for (const auto& [train, test] : folds) {
    mlpack::NaiveBayesClassifier<> model(arma::mat(values.cols(train)),
                                         arma::Row<std::size_t>(labels.cols(train)), 2);
    arma::Row<std::size_t> calls;
    model.Classify(arma::mat(values.cols(test)), calls);
    sum += 2.0 * arma::accu(calls % labels.cols(test)) / arma::accu(calls + labels.cols(test));
  }
  return sum / static_cast<double>(folds.size());
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const std::filesystem::path folder = argv[1];
  const auto x = take(folder / "x");
  const auto labels = arma::conv_to<arma::Row<std::size_t>>::from(take(folder / "class"));
  const auto held_out = take(folder / "held_out");
  const std::size_t size = labels.size();
  const std::size_t stride = std::stoul(argv[2]) * size;
  std::vector<Fold> folds;
  for (std::size_t k = 0; k < held_out.size(); k += size) {
    const arma::vec own(&held_out[k], size);
    folds.push_back({arma::find(own == 0), arma::find(own == 1)});
  }
  time_and_print([&] {
    std::vector<double> scores((x.size() + stride - 1) / stride);
    const auto work = [&](std::size_t first, std::size_t end) {
      for (std::size_t k = first; k < end; ++k) {
        scores[k] = mean_f1(arma::rowvec(&x[k * stride], size), labels, folds);
      }
    };
    std::thread other(work, 0, scores.size() / 2);
    work(scores.size() / 2, scores.size());
    other.join();
    return scores;
  });
}
