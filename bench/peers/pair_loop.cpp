// The score of the best pair in the training samples of some splits, by a plain double loop.

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "exchanged.hpp"

namespace {

/// P(u < v) - P(u > v), over `size` samples.
double balance(const double* u, const double* v, std::size_t size) {
  long sum = 0;
  for (std::size_t i = 0; i < size; ++i) sum += (u[i] < v[i] ? 1 : 0) - (u[i] > v[i] ? 1 : 0);
  return static_cast<double>(sum) / static_cast<double>(size);
}

double best_score(const std::vector<double>& x, const std::vector<double>& labels,
                  const double* held_out) {
  std::array<std::vector<double>, 2> classes;
  for (std::size_t k = 0; k < x.size(); ++k) {
    const std::size_t i = k % labels.size();
    if (held_out[i] == 0) classes[labels[i] == 1 ? 1 : 0].push_back(x[k]);
  }
  const std::size_t genes = x.size() / labels.size();
  const std::size_t n0 = classes[0].size() / genes;
  const std::size_t n1 = classes[1].size() / genes;
  double best = 0;
  for (std::size_t u = 0; u < genes; ++u) {
    for (std::size_t v = u + 1; v < genes; ++v) {
      best = std::max(best, std::abs(balance(&classes[1][u * n1], &classes[1][v * n1], n1) -
                                     balance(&classes[0][u * n0], &classes[0][v * n0], n0)));
    }
  }
  return best / 2;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const std::filesystem::path folder = argv[1];
  const auto x = take(folder / "x");
  const auto labels = take(folder / "class");
  const auto held_out = take(folder / "held_out");
  time_and_print([&] {
    std::vector<double> scores;
    for (std::size_t k = 0; k < held_out.size(); k += std::stoul(argv[2]) * labels.size()) {
      scores.push_back(best_score(x, labels, &held_out[k]));
    }
    return scores;
  });
}
