#pragma once

#include <omicast/core/columns.hpp>
#include <omicast/workflow/cross_validate.hpp>
#include <omicast/workflow/weighted_sum.hpp>
#include <optional>
#include <string>
#include <vector>

namespace omicast {

/// A recipe with a name, as one of a list.
template <Outcome Y>
struct Method {
  std::string name;
  AnyPredictor<Y> recipe;
  /// If not, it is only compared: a published panel, say, that may have seen these patients.
  bool may_be_chosen = true;
};

enum class Choice : std::uint8_t {
  /// The method with the highest cross-validated value. Ties go to the earlier.
  best,
  /// The mean of all that lie within one standard error of their difference to that one.
  good,
};

namespace detail {

/// What cross-validation within some training samples says of a method; nothing if it failed.
struct Trial {
  CrossValidation inner{};
  std::string failure{};
  /// Of the training scores of the method's model of all these samples.
  Moments refit{};

  [[nodiscard]] double value() const { return failure.empty() ? inner.estimate.value : undefined; }
};

/// The message of what `work` refused; empty if it did not. Running out of memory or being
/// cancelled is no fault of one method.
inline std::string failure_of(const std::function<void()>& work) {
  try {
    work();
    return {};
  } catch (const Cancelled&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    return *error.what() != '\0' ? error.what() : "it failed without a message";
  }
}

/// Which methods make the score, and how.
struct Blend {
  Indices members{};
  double intercept = 0;
  Vector weights{};
};

inline Indices members_of(const std::vector<Trial>& trials, Choice choice) {
  Vector losses(trials.size());
  for (Index m = 0; m < losses.size(); ++m) losses[m] = -trials[m].value();
  Indices members = rising_order(losses);
  if (members.empty()) {
    const auto failed =
        std::ranges::max_element(trials, {}, [](const Trial& own) { return !own.failure.empty(); });
    fail("choosing a method", "none has a cross-validated value: ",
         failed == trials.end() || failed->failure.empty()
             ? "none may be chosen, or the metric is undefined"
             : failed->failure);
  }
  const Index best = members.front();
  std::erase_if(members, [&](Index m) {
    const Estimate lead = fold_differences(trials[best].inner, trials[m].inner);
    return m != best && (choice == Choice::best || !(lead.value <= lead.standard_error));
  });
  return members;
}

inline Moments moments_of(const Vector& scores) {
  return {scores.mean(), standard_deviation(scores)};
}

/// The held-out scores about the mean of their own fold, since each fold's model has its own level.
inline Vector centered_scores(CrossValidation inner) {
  for (auto& fold : inner.folds) fold.scores.array() -= moments_of(fold.scores).mean;
  return inner.held_out_scores();
}

/// Rescales the blend to the log odds that its held-out scores would have if they were normal in
/// each class. It keeps the order of the patients, even where those scores run the wrong way.
inline void calibrate(Blend& blend, const Vector& held_out, const Binary& y) {
  constexpr double least_gap = 0.01;
  constexpr double most_gap = 6;
  const Vector& cases = y.labels();
  const Vector controls = 1 - cases.array();
  const double high = held_out.dot(cases) / cases.sum();
  const double low = held_out.dot(controls) / controls.sum();
  const double spread = std::max(standard_deviation(held_out - high * cases - low * controls),
                                 (high - low) / most_gap);
  const double slope = spread > 0 ? std::max((high - low) / spread, least_gap) / spread : 1;
  blend.intercept =
      std::log(cases.sum() / controls.sum()) + slope * (blend.intercept - (high + low) / 2);
  blend.weights *= slope;
}

/// Predictions of a trait share a unit. Other scores do not, and are averaged as z-scores.
template <Outcome Y>
Blend blend_of(const std::vector<Trial>& trials, const Indices& members, const Y& y) {
  Blend blend{members};
  const Index count = std::ssize(blend.members);
  blend.weights.setConstant(count, 1 / static_cast<double>(count));
  if constexpr (!std::same_as<Y, Continuous>) {
    Vector held_out = Vector::Zero(y.size());
    for (Index k = 0; k < count; ++k) {
      const Trial& trial = trials[blend.members[k]];
      const Vector scores = centered_scores(trial.inner);
      // The inner models may all be nearly constant while the refitted one is not.
      const double spread = std::max(standard_deviation(scores), trial.refit.sd / 10);
      if (spread > 1e-12 * std::abs(trial.refit.mean)) blend.weights[k] /= spread;
      blend.intercept -= blend.weights[k] * trial.refit.mean;
      held_out += blend.weights[k] * scores;
    }
    if constexpr (std::same_as<Y, Binary>) calibrate(blend, held_out, y);
  }
  return blend;
}

}  // namespace detail

struct ChosenModel : WeightedSum {
  /// Of each model, its position among the methods and its name; the best comes first.
  Indices chosen{};
  Names names{};

  [[nodiscard]] Fields details() const { return Fields().set("chosen", names); }
};

/// Chooses among methods by cross-validation within the training samples. It is a recipe, so an
/// outer validation repeats the choice in each fold. A method that fails is passed over. For
/// classes, the score is calibrated to log odds.
template <Outcome Y>
struct Choose {
  std::vector<Method<Y>> methods{};
  Choice choice = Choice::good;
  /// Fewer if need be.
  KFold folds{.folds = 5};

  [[nodiscard]] ChosenModel fit(const Features& x, const Y& y, const Run& run) const {
    std::vector<detail::Trial> trials(methods.size());
    for (std::size_t m = 0; m < methods.size(); ++m) {
      if (methods[m].may_be_chosen) {
        trials[m].failure = detail::failure_of([&] {
          trials[m].inner =
              cross_validate(methods[m].recipe, x, y, detail::fillable(folds, y), run.quiet());
        });
      }
      run.report("methods", static_cast<Index>(m) + 1, std::ssize(methods));
    }
    // A method may still fail on all samples, and the choice is then made again without it.
    std::vector<std::optional<AnyPredictorModel>> fitted(methods.size());
    while (true) {
      ChosenModel model{{}, detail::members_of(trials, choice)};
      for (const Index m : model.chosen) {
        std::optional<AnyPredictorModel>& own = fitted[m];
        if (!own) {
          trials[m].failure = detail::failure_of([&] {
            AnyPredictorModel refit = methods[m].recipe.fit(x, y, run.quiet());
            trials[m].refit = detail::moments_of(refit.predict(x));
            own = std::move(refit);
          });
        }
        if (own) model.models.push_back(*own);
        model.names.push_back(methods[m].name);
      }
      if (model.models.size() < model.chosen.size()) continue;
      const detail::Blend blend = detail::blend_of(trials, model.chosen, y);
      model.intercept = blend.intercept;
      model.weights = blend.weights;
      return model;
    }
  }
};

}  // namespace omicast
