// Any bytes must give k-mers or an InputError, as reads, a dump, a table or a store.

#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <omicast/io/io.hpp>

namespace {

namespace oc = omicast;

void attempt(const std::function<void()>& action) {
  try {
    action();
  } catch (const oc::InputError& error) {
    if (*error.what() == '\0') std::abort();
  }
}

void use_counts(const oc::KmerCounts& counts) {
  const oc::Contigs contigs = oc::merge_kmers(counts, {.min_overlap = 2});
  oc::Index members = 0;
  for (oc::Index c = 0; c < contigs.size(); ++c) members += contigs.members(c);
  if (members != counts.size()) std::abort();
  if (contigs.size() > 0) (void)oc::look_up({contigs.sequence(0)}, counts);
  (void)contigs.features().to_matrix();
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  const auto path =
      std::filesystem::temp_directory_path() / ("omicast-fuzz-" + std::to_string(getpid()));
  std::ofstream(path, std::ios::binary) << std::string(bytes, bytes + size);
  attempt([&] { (void)oc::io::read_sequences(path); });
  attempt([&] {
    (void)oc::io::count_sample({"sample", {path}}, {{4}, 1 << 20}, oc::Scratch()).to_vector();
  });
  attempt([&] { use_counts(oc::io::open_kmers(path, {.stranded = size % 2 == 0})); });
  // A fuzzer cannot forge the checksum, but a file can.
  attempt(
      [&] { use_counts(oc::detail::view_store("store", {path, O_RDONLY, "store"}, false, {})); });
  std::filesystem::remove(path);
  return 0;
}
