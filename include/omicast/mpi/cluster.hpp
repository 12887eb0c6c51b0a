#pragma once

#include <mpi.h>

#include <array>
#include <omicast/core/cluster.hpp>
#include <string>
#include <vector>

namespace omicast {

/// The ranks of an MPI communicator, for `Run::cluster`. Every rank must make it, make the same
/// calls with it, and let it go. It starts MPI unless the program has, and then ends it too.
class MpiCluster final : public Cluster {
 public:
  explicit MpiCluster(MPI_Comm ranks = MPI_COMM_WORLD) {
    MPI_Initialized(&was_started_);
    if (int provided = 0; was_started_ == 0) {
      MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    }
    MPI_Comm_dup(ranks, &ranks_);
    MPI_Comm_rank(ranks_, &rank_);
    MPI_Comm_size(ranks_, &size_);
  }
  MpiCluster(const MpiCluster&) = delete;
  MpiCluster& operator=(const MpiCluster&) = delete;

  /// An exception that only this rank has met would leave the others waiting. So while one is on
  /// its way, MPI is left as it is, and the launcher stops all ranks once this one exits.
  ~MpiCluster() override {
    if (std::uncaught_exceptions() > 0) return;
    MPI_Comm_free(&ranks_);
    if (was_started_ == 0) MPI_Finalize();
  }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }

  std::vector<std::string> gather(const std::string& own, bool failed) override {
    std::vector<MPI_Request> alarms(size_, MPI_REQUEST_NULL);
    for (int r = 0; failed && r < size_; ++r) {
      MPI_Isend(nullptr, 0, MPI_BYTE, r, loop_ % 2, ranks_, &alarms[r]);
    }
    const std::array<std::uint64_t, 2> head{own.size(), failed ? 1U : 0U};
    std::vector<std::array<std::uint64_t, 2>> heads(size_);
    MPI_Allgather(head.data(), 2, MPI_UINT64_T, heads.data(), 2, MPI_UINT64_T, ranks_);

    std::vector<std::string> all(size_);
    for (int r = 0; r < size_; ++r) {
      if (heads[r][1] == 1) MPI_Recv(nullptr, 0, MPI_BYTE, r, loop_ % 2, ranks_, MPI_STATUS_IGNORE);
      all[r] = r == rank_ ? own : std::string(heads[r][0], '\0');
      for (std::size_t done = 0; done < all[r].size(); done += most_bytes) {
        MPI_Bcast(all[r].data() + done,
                  static_cast<int>(std::min(most_bytes, all[r].size() - done)), MPI_BYTE, r,
                  ranks_);
      }
    }
    MPI_Waitall(size_, alarms.data(), MPI_STATUSES_IGNORE);
    ++loop_;
    return all;
  }

  bool is_alarmed() override {
    int found = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, loop_ % 2, ranks_, &found, MPI_STATUS_IGNORE);
    return found != 0;
  }

 private:
  /// MPI counts in `int`.
  static constexpr std::size_t most_bytes = 1U << 30U;

  MPI_Comm ranks_ = MPI_COMM_NULL;
  int was_started_ = 0;
  int rank_ = 0;
  int size_ = 1;
  /// Tags the alarms, since a rank may be one loop ahead.
  int loop_ = 0;
};

}  // namespace omicast
