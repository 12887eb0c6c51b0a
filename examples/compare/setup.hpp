#pragma once

#include <memory>
#include <omicast/catalog/recipe_book.hpp>
#include <omicast/core/cluster.hpp>

namespace comparing {

/// `library_recipes()`, compiled once. A step of your own is added here.
const omicast::RecipeBook& all_recipes();

/// The ranks that were started together; null for a single process, or without MPI.
std::shared_ptr<omicast::Cluster> join_cluster();

}  // namespace comparing
