# BayesB, with BGLR. Both sides are random, so it is their errors on new patients that must agree.
source("bench/peers/common.R")
trait <- take("y")
x <- matrix(take("x"), nrow = length(trait))
z <- scale(x)
new_y <- take("new_y")
new_z <- scale(matrix(take("new_x"), nrow = length(new_y)), attr(z, "scaled:center"), attr(z, "scaled:scale"))
error_of <- function(scores) mean((scores - new_y)^2)

bayes_b <- function() {
  runs <- runs_of(function(seed) {
    set.seed(seed)
    seconds <- seconds_of(fit <- BGLR::BGLR(trait, ETA = list(list(X = z, model = "BayesB")), verbose = FALSE,
                                            saveAt = exchanged("")))
    list(seconds = seconds, error = error_of(fit$mu + new_z %*% fit$ETA[[1]]$b))
  })
  errors <- sapply(runs, `[[`, "error")
  cat(sprintf("  held-out errors: ours %.4f, BGLR's %s\n", error_of(ours), paste(sprintf("%.4f", errors), collapse = " ")))
  list(seconds = fastest(runs), difference = max(error_of(ours) - max(errors), 0))
}

compare_with("BGLR", 0.01, length(x))
