# The mixed-model jobs, with gaston.

source("bench/peers/common.R")
suppressMessages(library(gaston))

y <- take("y")
n <- length(y)
x <- take("x")
dim(x) <- c(n, length(x) / n)

# Several times faster than scale(). In the transpose, R recycles a value per feature for free.
z_scores_transposed <- function(x) {
  centered <- t(x) - colMeans(x)
  centered / sqrt(rowSums(centered^2) / (n - 1))
}

fit_reml <- function(decomposition, y) {
  lmm.diago(y, eigenK = decomposition, min_h2 = plogis(-10), max_h2 = plogis(10), verbose = FALSE,
            tol = 1e-7)
}

decompose <- function(gram) eigen(gram / mean(diag(gram)), symmetric = TRUE)

# The exact leave-one-out predictability and the REML deviance at one lambda.
assess <- function(decomposition, lambda) {
  u <- decomposition$vectors
  shrinkage <- 1 / (1 + lambda * decomposition$values)
  solved <- u %*% (shrinkage * crossprod(u, cbind(1, y)))
  information <- sum(solved[, 1])
  py <- solved[, 2] - solved[, 1] * sum(solved[, 2]) / information
  diagonal <- u^2 %*% shrinkage - solved[, 1]^2 / information
  c(predictability = 1 - sum((py / diagonal)^2) / sum((y - mean(y))^2),
    deviance = log(information) - sum(log(shrinkage)) + (n - 1) * log(sum(y * py)))
}

refit <- function(gram) {
  decomposition <- decompose(gram)
  fit <- fit_reml(decomposition, y)
  assess(decomposition, fit$tau / fit$sigma2)
}

ranked_features <- function() {
  z <- z_scores_transposed(x)
  ranking <- order(-abs(z %*% y))
  list(z = t(z[ranking, ]), ranking = ranking)
}

# At other shapes than the paper's, the candidates of the first seconds are timed, and that time is scaled.
forward_selection <- function() {
  preparing <- seconds_of(ranked <- ranked_features())
  deadline <- Sys.time() + if (is_paper) Inf else 2
  gram <- matrix(0, n, n)
  kept <- path <- c()
  trying <- seconds_of(for (j in seq_len(ncol(x))) {
    trial <- gram + tcrossprod(ranked$z[, j])
    value <- refit(trial)[["predictability"]]
    if (j <= 2 || value > path[length(path)]) {
      gram <- trial
      kept <- c(kept, ranked$ranking[j])
      path <- c(path, value)
    }
    if (Sys.time() > deadline) break
  })
  dim(ours) <- c(2, length(ours) / 2)
  ours <- ours[, ours[1, ] %in% ranked$ranking[1:j], drop = FALSE]
  list(seconds = preparing + trying * ncol(x) / j,
       difference = if (identical(as.numeric(kept), ours[1, ])) max(abs(path - ours[2, ])) else Inf)
}

# Every tenth N is timed, on two processes, and the time multiplied by ten; at other shapes, fewer.
top_n_curve <- function() {
  step <- if (is_paper) 10 else ceiling(ncol(x) / max(2, min(100, 2e9 / n^3)))
  preparing <- seconds_of(ranked <- ranked_features())
  sizes <- seq(step, ncol(x), by = step)
  halves <- split(sizes, sizes > median(sizes))
  trace <- function(sizes) {
    gram <- tcrossprod(ranked$z[, seq_len(sizes[1] - step), drop = FALSE])
    vapply(sizes, function(size) {
      gram <<- gram + tcrossprod(ranked$z[, (size - step + 1):size])
      refit(gram)
    }, numeric(2))
  }
  tracing <- seconds_of(curve <- do.call(cbind, on_two(halves, trace)))

  # Where the answers differ, gaston must have stopped at a lambda that is less likely than ours.
  dim(ours) <- c(ncol(x), 2)
  apart <- which(abs(curve[1, ] - ours[sizes, 1]) > 1e-5)
  for (k in apart) {
    at_ours <- assess(decompose(tcrossprod(ranked$z[, seq_len(sizes[k])])), ours[sizes[k], 2])
    if (at_ours[["deviance"]] <= curve[2, k]) curve[, k] <- at_ours
  }
  cat(sprintf("top-n-curve: at %d of %d sizes gaston's lambda is set aside for our likelier one\n",
              length(apart), length(sizes)))
  list(seconds = preparing + step * tracing,
       difference = max(abs(curve[1, ] - ours[sizes, 1])))
}

blup_wide <- function() best_of_three(function() {
  kernel <- crossprod(z_scores_transposed(x))
  kernel <- kernel / mean(diag(kernel))
  scores <- numeric(n)
  for (test in split(seq_len(n), (seq_len(n) - 1) %% 10)) {
    fit <- fit_reml(eigen(kernel[-test, -test], symmetric = TRUE), y[-test])
    scores[test] <- fit$BLUP_beta + fit$tau * kernel[test, -test] %*% fit$Py
  }
  scores
})

reml_large <- function() best_of_three(function() {
  fit <- fit_reml(eigen(x, symmetric = TRUE), y)
  c(fit$tau, fit$sigma2, fit$BLUP_omega)
})

# Where the likelihood is flat, as for a large panel on real genes, gaston stops short of the best lambda.
compare_with("gaston", if (is_paper) 1e-4 else 1e-3, length(x))
