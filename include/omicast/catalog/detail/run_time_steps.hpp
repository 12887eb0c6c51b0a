#pragma once

#include <memory>
#include <omicast/catalog/recipe_book.hpp>
#include <omicast/classify/bayes_f1.hpp>
#include <omicast/screen/cox_screen.hpp>
#include <omicast/screen/log_rank_screen.hpp>
#include <omicast/screen/moderated_t.hpp>
#include <omicast/screen/screen.hpp>
#include <omicast/screen/significant.hpp>
#include <omicast/screen/t_screen.hpp>
#include <omicast/workflow/choose.hpp>
#include <omicast/workflow/on_columns.hpp>

/// The steps whose parts C++ gives as types, with those parts chosen at run time.
namespace omicast::detail {

struct NamedScore {
  enum class Kind : std::uint8_t {
    moderated_t,
    t_test,
    cox_wald,
    cox_score,
    median_log_rank,
    correlation,
    bayes_f1
  };
  static constexpr Index tests = 5;
  static Names names() {
    return {"moderated_t",     "t_test",      "cox_wald", "cox_score",
            "median_log_rank", "correlation", "bayes_f1"};
  }

  Kind kind = Kind::correlation;

  template <Outcome Y>
  Vector operator()(const Features& x, const Y& y, const Run& run) const {
    return visit<Y>(
        [&](const auto& score) -> decltype(score(x, y, run)) { return score(x, y, run); });
  }

  template <Outcome Y>
  [[nodiscard]] Vector p_values(const Features& x, const Y& y, const Run& run) const {
    return visit<Y>([&](const auto& test) -> decltype(test.p_values(x, y, run)) {
      return test.p_values(x, y, run);
    });
  }

 private:
  template <Outcome Y, class Use>
  [[nodiscard]] Vector visit(const Use& use) const {
    const auto apply = [&](const auto& score) -> Vector {
      if constexpr (std::invocable<Use, decltype(score)>) {
        return use(score);
      } else {
        fail(names().at(static_cast<std::size_t>(kind)), "it does not take a ", outcome_name<Y>(),
             " outcome");
      }
    };
    switch (kind) {
      case Kind::moderated_t:
        return apply(ModeratedT{});
      case Kind::t_test:
        return apply(TTest{});
      case Kind::cox_wald:
        return apply(CoxWald{});
      case Kind::cox_score:
        return apply(CoxScore{});
      case Kind::median_log_rank:
        return apply(MedianLogRank{});
      case Kind::bayes_f1:
        return apply(BayesF1{});
      default:
        return apply(Correlation{});
    }
  }
};

using SharedBook = std::shared_ptr<const RecipeBook>;

struct SelectedBy {
  Fields recipe{};
  SharedBook book{};

  template <Outcome Y>
  [[nodiscard]] Selection fit(const Features& x, const Y& y, const Run& run) const {
    if (book->is_predictor(recipe)) {
      return {x, without_repeats(book->predictor<Y>(recipe).fit(x, y, run).inputs())};
    }
    const AnyTransformerModel model = book->transformer<Y>(recipe).fit(x, y, run);
    return {x, without_repeats(
                   model.inputs(index_range(0, model.transform(x.select_rows({0})).cols())))};
  }
};

struct BothOf {
  Fields first{};
  Fields second{};
  SharedBook book{};

  template <Outcome Y>
  [[nodiscard]] Selection fit(const Features& x, const Y& y, const Run& run) const {
    return both(SelectedBy{first, book}, SelectedBy{second, book}).fit(x, y, run);
  }
};

struct EachBlockOf {
  Fields step{};
  SharedBook book{};

  template <Outcome Y>
  [[nodiscard]] SideBySide<AnyTransformerModel> fit(const Features& x, const Y& y,
                                                    const Run& run) const {
    return each_block(book->transformer<Y>(step)).fit(x, y, run);
  }
};

/// Each of `methods` is a recipe, or has a `name`, a `recipe` and perhaps `may_be_chosen`.
template <Outcome Y>
std::vector<Method<Y>> methods_of(const RecipeBook& book, const std::vector<Fields>& methods) {
  std::vector<Method<Y>> made;
  for (const Fields& method : methods) {
    if (method.has("type")) {
      made.push_back(
          {concat(made.size() + 1, ": ", method.text("type")), book.predictor<Y>(method)});
    } else {
      made.push_back({method.text("name"), book.predictor<Y>(method.part("recipe")),
                      !method.has("may_be_chosen") || method.number("may_be_chosen") != 0});
    }
  }
  return made;
}

struct ChooseAmong {
  std::vector<Fields> methods{};
  Choice choice = Choose<Continuous>{}.choice;
  KFold folds = Choose<Continuous>{}.folds;
  SharedBook book{};

  template <Outcome Y>
  [[nodiscard]] ChosenModel fit(const Features& x, const Y& y, const Run& run) const {
    return Choose<Y>{methods_of<Y>(*book, methods), choice, folds}.fit(x, y, run);
  }
};

}  // namespace omicast::detail
