#pragma once

#include <omicast/io/detail/sample_match.hpp>
#include <omicast/io/kmer_samples.hpp>
#include <string>
#include <utility>

/// Contigs as a feature table like any other, ready to be joined or scored.
namespace omicast::io {

/// As if the named values had been read from `file`.
inline NumberTable as_number_table(std::string file, Features values) {
  return {.file = std::move(file),
          .corner = "contig",
          .values = values,
          .lines = index_range(2, values.cols()),
          .columns = index_range(2, values.rows())};
}

/// The totals in a clinical column, for the samples of a k-mer file. Samples that the clinical
/// table lacks, and so will not be joined, get 1.
inline Vector clinical_totals(const std::string& file, const Names& samples,
                              const ClinicalTable& clinical, std::string_view column) {
  Vector totals = Vector::Ones(std::ssize(samples));
  const Features names =
      Features::owning(totals).with_sample_names(samples).with_feature_names({"total"});
  const Indices found =
      detail::match_samples(as_number_table(file, names), clinical, Normals::keep).samples;
  const Index j = clinical.column(column);
  const Vector given = clinical.numbers(j);
  for (Index row = 0; row < clinical.rows(); ++row) {
    if (found[row] == Axis::absent) continue;
    if (!is_defined(given[row]) || given[row] <= 0) {
      refuse_cell(clinical.file(), clinical.place(row), column, clinical.cell(row, j),
                  "a total above 0");
    }
    totals[found[row]] = given[row];
  }
  return totals;
}

/// A cohort of which it is not known how deeply each sample was sequenced.
class UnknownTotals : public InputError {
 public:
  using InputError::InputError;
};

/// The totals by which a table is normalised: those given, else its own, else its sums. Sums will
/// not do for a table that has been cut down to a few k-mers.
inline Vector choose_totals(const std::string& file, const KmerCounts& counts, const Vector& given,
                            Names& notes) {
  constexpr Index whole_table = 10'000;
  if (given.size() > 0) return given;
  if (counts.totals.size() > 0) return counts.totals;
  if (counts.size() < whole_table) {
    throw UnknownTotals(
        detail::concat(file, ": it has only ", counts.size(),
                       " k-mers, whose sums cannot tell how deeply each sample was sequenced"));
  }
  notes.push_back(file +
                  ": with no totals given, each sample is normalised by its sum over this table. "
                  "That suits only cohorts that were filtered alike.");
  return counts.sums();
}

/// Opens a cohort in which contigs are to be looked up. A table may be canonical or stranded.
inline KmerCounts open_for_look_up(const std::string& file, const std::optional<KmerCode>& training,
                                   const StorePlace& place = {}, const Run& run = {}) {
  KmerCounts counts = open_kmers(file, {.stranded = true, .place = place}, run);
  if (training && training->k != counts.code.k) {
    detail::fail(file, "its k is ", counts.code.k, ", and that of training is ", training->k);
  }
  return counts;
}

/// How much of some contigs a cohort has.
struct Found {
  Index kmers = 0;
  Index kmers_found = 0;
  Index contigs = 0;
  Index contigs_found = 0;

  Found(const ContigCounts& cohort, const Names& wanted) {
    for (const Index j : cohort.counts.features().find(wanted)) {
      if (j == Axis::absent) continue;
      kmers += cohort.coverage[j].kmers;
      kmers_found += cohort.coverage[j].found;
      ++contigs;
      contigs_found += cohort.coverage[j].found > 0 ? 1 : 0;
    }
  }
};

}  // namespace omicast::io
