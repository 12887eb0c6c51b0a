# The genome-wide screens, with survival in a loop on two processes.

source("bench/peers/common.R")
library(survival)

y <- Surv(take("time"), take("event"))
x <- matrix(take("x"), nrow = nrow(y))

each_gene <- function(genes, test) {
  halves <- split(genes, genes > median(genes))
  unlist(on_two(halves, function(own) vapply(own, test, numeric(1))))
}

cox_screen <- function() {
  control <- coxph.control()
  wald_z <- function(j) {
    fit <- coxph.fit(x[, j, drop = FALSE], y, NULL, NULL, NULL, control, NULL, "efron", NULL, resid = FALSE)
    fit$coefficients / sqrt(fit$var[1])
  }
  best_of_three(function() each_gene(seq_len(ncol(x)), wald_z))
}

# Every tenth gene is timed, and the time multiplied by ten; at other shapes, fewer.
logrank_screen <- function() {
  step <- if (is_paper) 10 else ceiling(ncol(x) / 200)
  genes <- seq(step, ncol(x), by = step)
  ours <<- ours[genes]^2
  ours[is.na(ours)] <<- -1
  chi_squared <- function(j) {
    high <- x[, j] > median(x[, j])
    if (any(high)) survdiff(y ~ high)$chisq else -1
  }
  part <- best_of_three(function() each_gene(genes, chi_squared))
  list(seconds = step * part$seconds, difference = part$difference)
}

# R stops its iterations at about this accuracy.
compare_with("survival", 1e-6, length(x))
