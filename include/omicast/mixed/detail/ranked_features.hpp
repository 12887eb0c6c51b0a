#pragma once

#include <omicast/mixed/detail/trait.hpp>
#include <omicast/screen/screen.hpp>
#include <string_view>

namespace omicast::detail {

/// The features in falling order of their correlation with a trait.
class RankedFeatures {
 public:
  RankedFeatures(std::string_view where, const Features& x, const Continuous& y, Index most,
                 const Run& run)
      : where_(where),
        ranking_(rank_features(x, Correlation{}(x, y, run), most)),
        x_(x.select_columns(ranking_)),
        trait_(where, y, x.select_columns(x.covariate_columns())) {}

  [[nodiscard]] Index size() const { return x_.cols(); }
  [[nodiscard]] const Indices& ranking() const { return ranking_; }
  [[nodiscard]] const Features& features() const { return x_; }
  [[nodiscard]] const Trait& trait() const { return trait_; }

  /// The features of some consecutive ranks, z-scored and then freed of the fixed effects.
  [[nodiscard]] Matrix read(Index first, Index count) const {
    Matrix z(x_.rows(), count);
    read_centered(where_, x_, first, true, z);
    trait_.fixed().adjust_centered(z);
    return z;
  }

 private:
  std::string_view where_;
  Indices ranking_;
  Features x_;
  Trait trait_;
};

}  // namespace omicast::detail
