#pragma once

#include <algorithm>
#include <cmath>
#include <omicast/io/kmer_store.hpp>
#include <omicast/simulate/cohort.hpp>

/// Counts of 31-mers along random stretches, of 18 on average, as in Nguyen et al.'s cohort. Levels
/// differ between stretches and samples, and neighbours differ by a read or two. Samples with odd
/// numbers have more of one stretch in 50,000.
inline omicast::KmerCounts simulated_store(omicast::Index kmers, omicast::Index samples,
                                           const omicast::io::StorePlace& place) {
  namespace oc = omicast;
  constexpr oc::Index block = 10'000;
  const oc::KmerCode code;
  oc::io::KmerStoreWriter store(place, "the simulation");
  oc::parallel_chunks(kmers, block, {.threads = 2}, [&](oc::Index first, oc::Index count) {
    oc::Random random(1, first);
    oc::io::KmerStoreWriter::Batch batch;
    oc::Vector row(samples);
    for (oc::Index length = 0; count > 0; count -= length) {
      length = std::min(count, 1 + static_cast<oc::Index>(17.5 * random.exponential()));
      std::string stretch(length + code.k - 1, 'N');
      for (char& base : stretch) base = std::string_view("ACGT")[random.below(4)];
      row = (2.5 + 1.2 * random.normal() + 0.7 * random.normals(samples, 1).array()).exp();
      const double effect = random.below(50'000) == 0 ? 2 : 1;
      for (oc::Index i = 0; i < samples; ++i) {
        row[i] = std::floor(row[i] * (i % 2 == 1 ? effect : 1));
      }
      code.for_each(stretch, [&](oc::Kmer kmer) {
        batch.add(kmer, row);
        for (oc::Index k = 0; k < samples / 8; ++k) {
          double& own = row[random.below(samples)];
          own = std::max(own + (k % 2 == 0 ? 1 : -1), 0.0);
        }
      });
    }
    store.write(batch);
  });
  return store.finish(code, oc::detail::numbered_names("sample", samples),
                      oc::Vector::Constant(samples, 5e9));
}
