#pragma once

#include <cstring>
#include <exception>
#include <functional>
#include <omicast/core/parallel.hpp>
#include <string>
#include <type_traits>
#include <vector>

namespace omicast {

/// Processes that run the same program on the same input, and share out its larger loops. Its
/// functions are called on the calling thread only. `MpiCluster` is one.
class Cluster {
 public:
  virtual ~Cluster() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;
  /// Ends a loop. Every rank calls it with its own bytes, and gets those of all, by rank. A rank
  /// that has `failed` alarms the others.
  virtual std::vector<std::string> gather(const std::string& own, bool failed) = 0;
  /// Whether another rank has failed in this loop. It must not wait.
  virtual bool is_alarmed() = 0;
};

namespace detail {

/// Bytes on their way to another rank. One `carry(parcel)` of a type both packs and unpacks it.
class Parcel {
 public:
  Parcel() = default;
  explicit Parcel(std::string bytes) : bytes_(std::move(bytes)), unpacks_(true) {}

  [[nodiscard]] const std::string& bytes() const { return bytes_; }

  template <class... Values>
  void operator()(Values&... values) {
    (carry(values), ...);
  }

 private:
  template <class T>
  void carry(T& value) {
    if constexpr (requires { value.carry(*this); }) {
      value.carry(*this);
    } else if constexpr (requires { value.second; }) {
      (*this)(value.first, value.second);
    } else if constexpr (requires { value.resize(1); }) {
      auto size = value.size();
      carry(size);
      value.resize(size);
      for (auto& element : value) carry(element);
    } else if (unpacks_) {
      static_assert(std::is_trivially_copyable_v<T>);
      if (done_ + sizeof value > bytes_.size()) fail("Cluster", "the ranks do different work");
      std::memcpy(&value, bytes_.data() + std::exchange(done_, done_ + sizeof value), sizeof value);
    } else {
      bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    }
  }

  std::string bytes_;
  bool unpacks_ = false;
  std::size_t done_ = 0;
};

/// How one rank's share of a loop ended.
struct Ending {
  /// The kind that says most about the cause comes last.
  enum class Kind : std::uint8_t { done, cancelled, other_error, input_error };

  Kind kind = Kind::done;
  std::string message{};

  void carry(Parcel& parcel) { parcel(kind, message); }

  static Ending of(const std::function<void()>& work, int rank) {
    try {
      work();
      return {};
    } catch (const Cancelled&) {
      return {Kind::cancelled};
    } catch (const InputError& error) {
      return {Kind::input_error, error.what()};
    } catch (const std::exception& error) {
      return {Kind::other_error, concat("rank ", rank, ": ", error.what())};
    }
  }

  void rethrow() const {
    if (kind == Kind::cancelled) throw Cancelled();
    if (kind == Kind::input_error) throw InputError(message);
    if (kind == Kind::other_error) throw std::runtime_error(message);
  }
};

/// Runs every `size()`th task here, and then lets `carry` pack each of those and unpack the others.
inline void share_out(Index count, const Run& run, const Task& task,
                      const std::function<void(Index, Parcel&)>& carry, std::string_view unit) {
  Cluster& cluster = *run.cluster;
  const int rank = cluster.rank();
  const int ranks = cluster.size();
  Run local = run;
  local.cancelled = [&] { return cluster.is_alarmed() || (run.cancelled && run.cancelled()); };
  const auto with_its_seed = [&](Index k, Run own) {
    own.seed = Random::task_seed(run.seed, rank + k * ranks);
    task(rank + k * ranks, own);
  };
  Ending ending = Ending::of(
      [&] { parallel_for(ceil_div(count - rank, ranks), local, with_its_seed, unit); }, rank);
  const bool failed = ending.kind != Ending::Kind::done;

  Parcel sent;
  sent(ending);
  for (Index i = rank; !failed && i < count; i += ranks) carry(i, sent);
  std::vector<std::string> all = cluster.gather(sent.bytes(), failed);
  Ending worst;
  for (int r = 0; r < ranks; ++r) {
    Parcel received(std::move(all[r]));
    received(ending);
    if (ending.kind > worst.kind) worst = ending;
    if (ending.kind != Ending::Kind::done || r == rank) continue;
    for (Index i = r; i < count; i += ranks) carry(i, received);
  }
  worst.rethrow();
}

}  // namespace detail

/// The results of `task(i, run_i)` for each i below `count`, as by `parallel_for`. If the run has a
/// cluster, each rank does a share, and all get every result or the same error. A result is a
/// number, a list of results, or has a `carry`.
template <class Result>
std::vector<Result> parallel_map(Index count, const Run& run,
                                 const std::function<Result(Index, const Run&)>& task,
                                 std::string_view unit = {}) {
  std::vector<Result> results(count);
  const auto store = [&](Index i, const Run& own) { results[i] = task(i, own); };
  if (run.cluster) {
    detail::share_out(
        count, run, store, [&](Index i, detail::Parcel& parcel) { parcel(results[i]); }, unit);
  } else {
    parallel_for(count, run, store, unit);
  }
  return results;
}

}  // namespace omicast
