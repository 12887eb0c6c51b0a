# BayesB, with BGLR. Both sides are random, so it is their errors on new patients that must agree.
source("bench/peers/common.R")
trait <- take("y")
x <- matrix(take("x"), nrow = length(trait))
z <- scale(x)
new_y <- take("new_y")
new_z <- scale(matrix(take("new_x"), nrow = length(new_y)), attr(z, "scaled:center"), attr(z, "scaled:scale"))
error_of <- function(scores) mean((scores - new_y)^2)

bayes_b <- function() {
  runs <- sapply(1:3, function(seed) {
    set.seed(seed)
    seconds <- system.time(fit <- BGLR::BGLR(trait, ETA = list(list(X = z, model = "BayesB")), verbose = FALSE,
                                             saveAt = exchanged("")))[["elapsed"]]
    c(seconds, error_of(fit$mu + new_z %*% fit$ETA[[1]]$b))
  })
  cat(sprintf("  held-out errors: ours %.4f, BGLR's %s\n", error_of(ours), paste(sprintf("%.4f", runs[2, ]), collapse = " ")))
  list(seconds = min(runs[1, ]), difference = max(error_of(ours) - max(runs[2, ]), 0))
}

compare_with("BGLR", 0.01, length(x))
