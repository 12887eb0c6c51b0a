#pragma once

#include <algorithm>
#include <cmath>
#include <omicast/kmer/code.hpp>
#include <omicast/simulate/cohort.hpp>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

namespace omicast {

/// A small transcriptome in which no annotated gene tells the classes apart, but two events do.
struct ReadDesign {
  Index samples = 80;
  /// The mean for a sample.
  Index reads = 5000;
  Index read_length = 100;
  Index genes = 30;
  Index gene_length = 400;
  double error_rate = 0.002;
  /// Cohorts with other numbers hold other patients of the same population.
  std::uint64_t cohort = 0;
};

/// A cohort's unstranded reads, which are made when asked for. Patients of class 1 more often
/// express an unannotated transcript, more often carry a variant of one base, and relapse sooner.
class SimulatedReads {
 public:
  explicit SimulatedReads(const ReadDesign& design = {}, const Run& run = {})
      : design_(design),
        seed_(Random::task_seed(run.for_task(simulation_task).seed, design.cohort)) {
    constexpr std::string_view where = "SimulatedReads";
    detail::check_between(where, "samples", static_cast<double>(design.samples), 1, 1e5);
    detail::check_between(where, "reads", static_cast<double>(design.reads), 1, 1e8);
    detail::check_between(where, "genes", static_cast<double>(design.genes), 1, 1e5);
    detail::check_between(where, "gene_length", static_cast<double>(design.gene_length), 100, 1e4);
    detail::check_between(where, "read_length", static_cast<double>(design.read_length), 1,
                          static_cast<double>(design.gene_length));
    detail::check_between(where, "error_rate", design.error_rate, 0, 1);
    Random random(run.for_task(simulation_task).seed);
    transcripts_.assign(design.genes + 1, std::string(design.gene_length, 'N'));
    for (char& base : transcripts_ | std::views::join) base = any_base(random);
    transcripts_.push_back(transcripts_.front());
    mutate(transcripts_.back()[design.gene_length / 2], random);
    levels_ = random.normals(design.genes, 1);
    levels_[0] = 1;
  }

  [[nodiscard]] Names samples() const {
    return detail::numbered_names(detail::concat("cohort", design_.cohort, "-patient"),
                                  design_.samples);
  }

  [[nodiscard]] const std::string& unannotated() const { return transcripts_[design_.genes]; }

  /// The variant base with 30 on each side.
  [[nodiscard]] std::string variant() const {
    return transcripts_.back().substr(design_.gene_length / 2 - 30, 61);
  }

  [[nodiscard]] Binary label() const {
    Vector labels(design_.samples);
    for (Index i = 0; i < labels.size(); ++i) labels[i] = static_cast<double>(i % 2);
    return Binary(labels);
  }

  [[nodiscard]] Survival survival() const {
    Random random(seed_);
    return detail::survival_from(1.4 * (label().labels().array() - 0.5), 0.5, random);
  }

  /// The reads of each annotated gene: all that a reference would show.
  [[nodiscard]] Features gene_counts() const {
    Matrix counts(design_.samples, design_.genes);
    for (Index i = 0; i < counts.rows(); ++i) {
      const Vector own = read_counts(i);
      counts.row(i) = own.head(design_.genes);
      counts(i, 0) += own[design_.genes + 1];
    }
    return Features(std::move(counts))
        .with_sample_names(samples())
        .with_feature_names(detail::numbered_names("gene", design_.genes));
  }

  [[nodiscard]] Names reads(Index sample) const {
    const Vector counts = read_counts(sample);
    Random random(seed_, 2 * sample + 1);
    Names reads;
    for (Index t = 0; t < counts.size(); ++t) {
      for (Index k = 0; k < static_cast<Index>(counts[t]); ++k) {
        reads.push_back(draw_read(transcripts_[t], random));
      }
    }
    const Indices order = random.permutation(std::ssize(reads));
    return detail::pick(reads, order);
  }

 private:
  static constexpr std::uint64_t simulation_task = 0x7265616473;

  static char any_base(Random& random) { return std::string_view("ACGT")[random.below(4)]; }

  static void mutate(char& base, Random& random) {
    for (const char old = base; base == old;) base = any_base(random);
  }

  /// Of the genes, the unannotated transcript, and the first gene's variant allele.
  [[nodiscard]] Vector read_counts(Index sample) const {
    detail::check_indices("SimulatedReads", "sample", {sample}, design_.samples);
    Random random(seed_, 2 * sample);
    const bool is_positive = sample % 2 == 1;
    Vector shares = Vector::Zero(design_.genes + 2);
    shares.head(design_.genes) = (levels_ + 0.4 * random.normals(design_.genes, 1)).array().exp();
    if (random.uniform() < (is_positive ? 0.8 : 0.1)) {
      shares[design_.genes] = std::exp(0.5 * random.normal());
    }
    if (random.uniform() < (is_positive ? 0.8 : 0.1)) shares[design_.genes + 1] = (shares[0] /= 2);
    const double depth = static_cast<double>(design_.reads) * (0.7 + 0.6 * random.uniform());
    return (depth / shares.sum() * shares).array().round();
  }

  [[nodiscard]] std::string draw_read(const std::string& transcript, Random& random) const {
    std::string read = transcript.substr(
        random.below(design_.gene_length - design_.read_length + 1), design_.read_length);
    for (char& base : read) {
      if (random.uniform() < design_.error_rate) mutate(base, random);
    }
    return random.below(2) == 0 ? read : reverse_complement(read);
  }

  ReadDesign design_;
  std::uint64_t seed_;
  Names transcripts_;
  Vector levels_;
};

}  // namespace omicast
