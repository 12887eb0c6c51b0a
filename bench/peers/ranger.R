# A survival forest, with ranger. The answer is the out-of-bag error, which differs by chance.

source("bench/peers/common.R")
library(ranger)

y <- survival::Surv(take("time"), take("event"))
x <- as.data.frame(matrix(take("x"), nrow = nrow(y)))
trees <- take("settings")[1]

survival_forest <- function() {
  grow <- function() {
    ranger(x = x, y = y, num.trees = trees, mtry = ceiling(sqrt(ncol(x))), splitrule = "extratrees",
           num.random.splits = 10, min.node.size = 2 * take("settings")[2] - 1, min.bucket = 1,
           replace = FALSE, num.threads = 2, seed = 1)
  }
  best_of_three(grow, function(forest) forest$prediction.error)
}

compare_with("ranger", 0.45 / sqrt(nrow(x)) * (500 / trees)^0.5, prod(dim(x)))
