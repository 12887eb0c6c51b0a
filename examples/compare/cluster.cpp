#include <cstdlib>

#include "setup.hpp"

#ifdef OMICAST_MPI
#include <omicast/mpi/cluster.hpp>
#endif

std::shared_ptr<omicast::Cluster> comparing::join_cluster() {
#ifdef OMICAST_MPI
  // Without a launcher, MPI would start a daemon for nothing.
  if (std::getenv("PMIX_RANK") != nullptr || std::getenv("PMI_RANK") != nullptr) {
    return std::make_shared<omicast::MpiCluster>();
  }
#endif
  return nullptr;
}
