#include <omicast/catalog/library_recipes.hpp>

#include "setup.hpp"

const omicast::RecipeBook& comparing::all_recipes() {
  static const omicast::RecipeBook book = omicast::library_recipes();
  return book;
}
