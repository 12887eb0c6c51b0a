#pragma once

#include <functional>
#include <omicast/catalog/options.hpp>
#include <omicast/workflow/any.hpp>
#include <omicast/workflow/pipeline.hpp>
#include <span>
#include <tuple>

namespace omicast {

template <Outcome Y>
constexpr std::string_view outcome_name() {
  if constexpr (std::same_as<Y, Continuous>) return "continuous";
  return std::same_as<Y, Binary> ? "binary" : "survival";
}

/// A recipe as data, for steps that are chosen at run time.
inline Fields pipeline_of(std::vector<Fields> steps) {
  return Fields("pipeline").set("steps", std::move(steps));
}

/// Makes recipes from `Fields`: a `type`, and values for some of its options. The type "pipeline"
/// has a list of `steps`. What it makes gives the very results of the same recipe written in C++.
class RecipeBook {
 public:
  /// Declares a step for each outcome that it takes. `declare` ties its members to option names. A
  /// step with parts of its own may have a member `book`, with which to make them.
  template <class R>
  RecipeBook& add(const std::string& type, const std::string& help,
                  void (*declare)(R&, Options&) = nullptr) {
    Entry& entry = entries_.emplace_back(Entry{.type = type, .help = help});
    const auto read = [type, declare](const Fields& given, R& recipe) {
      Options options(type, given);
      if (declare != nullptr) declare(recipe, options);
      return options.finish();
    };
    R defaults{};
    entry.options = read({}, defaults);
    const std::function<R(const RecipeBook&, const Fields&)> make =
        [read]([[maybe_unused]] const RecipeBook& book, const Fields& given) {
          R recipe{};
          read(given, recipe);
          if constexpr (requires { recipe.book; }) {
            recipe.book = std::make_shared<const RecipeBook>(book);
          }
          return recipe;
        };
    add_for<Continuous>(entry, make);
    add_for<Binary>(entry, make);
    add_for<Survival>(entry, make);
    return *this;
  }

  /// For each step its `type`, `help`, `kind`, `outcomes` and `options`, and whether it `is_blind`
  /// to the outcome.
  [[nodiscard]] std::vector<Fields> describe() const {
    std::vector<Fields> all(entries_.size());
    std::ranges::transform(entries_, all.begin(), [](const Entry& entry) {
      return Fields(entry.type)
          .set("help", entry.help)
          .set("kind", entry.kind)
          .set("outcomes", entry.outcomes)
          .set("is_blind", entry.is_blind ? 1 : 0)
          .set("options", entry.options);
    });
    return all;
  }

  [[nodiscard]] bool is_predictor(const Fields& recipe) const {
    return find(steps_of(recipe).back()).kind == "predictor";
  }
  [[nodiscard]] bool is_blind(const Fields& recipe) const {
    return std::ranges::all_of(steps_of(recipe),
                               [&](const Fields& step) { return find(step).is_blind; });
  }

  [[nodiscard]] bool has_step(const Fields& recipe, const std::string& type) const {
    return std::ranges::any_of(steps_of(recipe),
                               [&](const Fields& step) { return find(step).type == type; });
  }

  /// The outcomes that a recipe can be fitted to, by name.
  [[nodiscard]] Names outcomes(const Fields& recipe) const {
    Names all{"continuous", "binary", "survival"};
    for (const Fields& step : steps_of(recipe)) {
      const Entry& entry = find(step);
      std::erase_if(all, [&](const std::string& name) {
        return std::ranges::count(entry.outcomes, name) == 0;
      });
      if (entry.kind == "training") break;
    }
    return all;
  }

  template <Outcome Y>
  [[nodiscard]] AnyPredictor<Y> predictor(const Fields& recipe) const {
    return make<AnyPredictor<Y>, Y>(steps_of(recipe));
  }

  template <Outcome Y>
  [[nodiscard]] AnyTransformer<Y> transformer(const Fields& recipe) const {
    return make<AnyTransformer<Y>, Y>(steps_of(recipe));
  }

 private:
  using Steps = std::span<const Fields>;

  /// Each makes the first of some steps, followed by the others.
  template <Outcome Y>
  struct Makers {
    std::function<AnyPredictor<Y>(const RecipeBook&, Steps)> predictor{};
    std::function<AnyTransformer<Y>(const RecipeBook&, Steps)> transformer{};
  };

  struct Entry {
    std::string type{};
    std::string help{};
    std::string kind{};
    bool is_blind = false;
    Names outcomes{};
    std::vector<Fields> options{};
    std::tuple<Makers<Continuous>, Makers<Binary>, Makers<Survival>> makers{};
  };

  template <Outcome Y, class R>
  static void add_for(Entry& entry,
                      const std::function<R(const RecipeBook&, const Fields&)>& make) {
    if constexpr (detail::StepFor<R, Y>) {
      entry.outcomes.emplace_back(outcome_name<Y>());
      entry.is_blind = OutcomeBlind<R>;
    }
    auto& makers = std::get<Makers<Y>>(entry.makers);
    if constexpr (Predictor<R, Y>) {
      entry.kind = "predictor";
      makers.predictor = [make](const RecipeBook& book, Steps steps) {
        if (steps.size() > 1) {
          detail::fail(steps[0].text("type"), "a predictor must be the last step");
        }
        return AnyPredictor<Y>(make(book, steps[0]));
      };
    } else if constexpr (Transformer<R, Y>) {
      entry.kind = "transformer";
      // Erasing a step's type keeps instantiations few, but would lose what it shares between
      // folds.
      using First = std::conditional_t<SharesFits<R, Y>, R, AnyTransformer<Y>>;
      makers.predictor = [make](const RecipeBook& book, Steps steps) {
        return book.chain<AnyPredictor, Y, Y>(First(make(book, steps[0])), steps);
      };
      makers.transformer = [make](const RecipeBook& book, Steps steps) {
        const AnyTransformer<Y> own(make(book, steps[0]));
        return steps.size() == 1 ? own : book.chain<AnyTransformer, Y, Y>(own, steps);
      };
    } else if constexpr (TrainingStep<R, Y>) {
      entry.kind = "training";
      using Next = detail::TrainedOutcome<R, Y>;
      makers.predictor = [make](const RecipeBook& book, Steps steps) {
        return book.chain<AnyPredictor, Y, Next>(make(book, steps[0]), steps);
      };
      makers.transformer = [make](const RecipeBook& book, Steps steps) {
        return book.chain<AnyTransformer, Y, Next>(make(book, steps[0]), steps);
      };
    }
  }

  template <template <Outcome> class Any, Outcome Y, Outcome Next, class First>
  [[nodiscard]] Any<Y> chain(First first, Steps steps) const {
    if (steps.size() == 1) {
      detail::fail(steps[0].text("type"), "it gives no scores, so another step must follow it");
    }
    return Pipeline<First, Any<Next>>{std::move(first), make<Any<Next>, Next>(steps.subspan(1))};
  }

  template <class Any, Outcome Y>
  [[nodiscard]] Any make(Steps steps) const {
    const Entry& entry = find(steps.front());
    const auto& makers = std::get<Makers<Y>>(entry.makers);
    if (!makers.predictor) {
      const bool can_convert = entry.outcomes == Names{"continuous"};
      const char* converter = std::same_as<Y, Binary> ? "class_as_trait" : "deviance_residuals";
      detail::fail(entry.type, "the outcome is ", outcome_name<Y>(), ", and it takes only ",
                   detail::list_names(entry.outcomes),
                   can_convert ? detail::concat("; put ", converter, " before it") : "");
    }
    if constexpr (std::same_as<Any, AnyPredictor<Y>>) {
      return makers.predictor(*this, steps);
    } else {
      if (!makers.transformer) {
        detail::fail(entry.type, "it is a predictor, and a transformer is needed");
      }
      return makers.transformer(*this, steps);
    }
  }

  [[nodiscard]] const Entry& find(const Fields& step) const {
    if (!step.has("type")) detail::fail("recipe", "a step is missing");
    const auto found = std::ranges::find(entries_, step.text("type"), &Entry::type);
    if (found == entries_.end()) {
      detail::fail("recipe", "there is no step '", step.text("type"), "'");
    }
    return *found;
  }

  /// Nested pipelines become one list.
  static std::vector<Fields> steps_of(const Fields& recipe) {
    constexpr std::size_t most_steps = 100;
    if (!recipe.has("type") || recipe.text("type") != "pipeline") return {recipe};
    std::vector<Fields> steps;
    for (const Fields& part : recipe.parts("steps")) {
      std::ranges::move(steps_of(part), std::back_inserter(steps));
    }
    if (steps.empty() || steps.size() > most_steps) {
      detail::fail("pipeline", "it must have 1 to ", most_steps, " steps");
    }
    return steps;
  }

  std::vector<Entry> entries_;
};

}  // namespace omicast
