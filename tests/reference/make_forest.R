# Writes forest.tsv: the errors of randomForestSRC over 20 seeds, on a cohort that the tests can draw
# again. The columns are the held-out and out-of-bag errors, and the held-out Brier score at time 8.
# Usage, in this folder: Rscript make_forest.R

library(survival)
library(randomForestSRC)

state <- 1
u <- matrix(replicate(1300 * 22, (state <<- (state * 48271) %% 2147483647) / 2147483647), ncol = 22, byrow = TRUE)
failure <- ceiling(-log(u[, 21]) / exp(3 * u[, 1] + 2 * (u[, 2] > 0.5) * u[, 3] - 4))
censoring <- ceiling(30 * u[, 22])
cohort <- data.frame(u[, 1:20], time = pmin(failure, censoring), event = as.numeric(failure <= censoring))
training <- cohort[1:300, ]
held_out <- cohort[-(1:300), ]

error_of <- function(patients, risk) 1 - concordance(Surv(time, event) ~ risk, patients, reverse = TRUE)$concordance

# An event comes before a censoring at the same time.
brier_of <- function(survival) with(held_out, {
  uncensored <- survfit(Surv(time + 0.01 * (1 - event), 1 - event) ~ 1)
  weight <- 1 / stepfun(uncensored$time, c(1, uncensored$surv))(pmin(time, 8))
  failed <- event == 1 & time <= 8
  mean(weight * (failed * survival^2 + (!failed & time >= 8) * (1 - survival)^2))
})

errors <- t(sapply(1:20, function(seed) {
  forest <- rfsrc(Surv(time, event) ~ ., training, seed = -seed, ntime = NULL)
  new <- predict(forest, held_out)
  c(error_of(held_out, new$predicted), error_of(training, forest$predicted.oob),
    brier_of(new$survival[, new$time.interest == 8]))
}))
writeLines(c(paste("# randomForestSRC", packageVersion("randomForestSRC")),
             paste(c("errors", sprintf("%.5f", errors)), collapse = "\t")), "forest.tsv")
