#pragma once

#include <omicast/classify/naive_bayes.hpp>
#include <omicast/classify/top_pairs.hpp>
#include <omicast/mixed/kernel_scores.hpp>
#include <omicast/network/modules.hpp>
#include <omicast/preprocess/impute.hpp>
#include <omicast/preprocess/log.hpp>
#include <omicast/preprocess/per_million.hpp>
#include <omicast/preprocess/standardize.hpp>
#include <omicast/regression/kernel_machine.hpp>
#include <omicast/survival/trees.hpp>
#include <omicast/workflow/linear_model.hpp>
#include <omicast/workflow/selection.hpp>
#include <omicast/workflow/step_types.hpp>

namespace omicast {

/// Every type of step that the library's models save. A type's name and fields never change.
inline StepTypes library_steps() {
  return StepTypes()
      .add<Unchanged>("unchanged")
      .add<Selection>("selection")
      .add<Standardization>("standardize")
      .add<Imputation>("impute")
      .add<Logarithm>("log2")
      .add<PerMillion>("per_million")
      .add<PairColumns>("pair_order")
      .add<LinearColumns>("linear_columns")
      .add<LinearModel>("linear")
      .add<NaiveBayesModel>("naive_bayes")
      .add<TreeEnsemble>("trees")
      .add<KernelScores>("kernel_scores")
      .add<KernelMachine>("kernel_machine");
}

}  // namespace omicast
