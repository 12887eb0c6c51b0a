# The genome-wide screens, with survival in a loop on two processes.

source("bench/peers/common.R")
library(survival)

y <- Surv(take("time"), take("event"))
x <- matrix(take("x"), nrow = nrow(y))

each_gene <- function(genes, test) {
  halves <- split(genes, genes > median(genes))
  unlist(parallel::mclapply(halves, function(own) vapply(own, test, numeric(1)), mc.cores = 2))
}

cox_screen <- function() {
  control <- coxph.control()
  wald_z <- function(j) {
    fit <- coxph.fit(x[, j, drop = FALSE], y, NULL, NULL, NULL, control, NULL, "efron", NULL, resid = FALSE)
    fit$coefficients / sqrt(fit$var[1])
  }
  best_of_three(function() each_gene(seq_len(ncol(x)), wald_z))
}

# Every tenth gene is timed, and the time multiplied by ten.
logrank_screen <- function() {
  genes <- seq(10, ncol(x), by = 10)
  ours <<- ours[genes]^2
  part <- best_of_three(function() each_gene(genes, function(j) survdiff(y ~ I(x[, j] > median(x[, j])))$chisq))
  list(seconds = 10 * part$seconds, difference = part$difference)
}

# R stops its iterations at about this accuracy.
compare_with("survival", 1e-6, length(x))
