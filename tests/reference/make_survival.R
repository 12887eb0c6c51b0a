# Writes survival.tsv: one small cohort with heavy ties, and what R's survival makes of it under
# strata, weights, offsets and delayed entry. The layout is that of values.tsv.
# Usage, in this folder: Rscript make_survival.R

library(survival)
set.seed(2)

out <- file("survival.tsv", "w")
put <- function(name, values) {
  writeLines(paste(c(name, sprintf("%.13g", as.numeric(values))), collapse = "\t"), out)
}
writeLines(sprintf("# R %s, survival %s, metafor %s", getRversion(), packageVersion("survival"),
                   packageVersion("metafor")), out)

n <- 48
x <- round(cbind(rnorm(n), rbinom(n, 1, 0.4)), 2)
failure <- rexp(n, 0.2 * exp(0.7 * x[, 1] - 0.5 * x[, 2]))
censoring <- runif(n, 0, 16)
time <- ceiling(pmin(failure, censoring))
event <- as.numeric(failure <= censoring)
entry <- floor(time * runif(n) * rbinom(n, 1, 0.6))
stratum <- sample(c(3, 7), n, replace = TRUE)
weight <- round(runif(n, 0.5, 3), 1)
shift <- round(rnorm(n, 0, 0.3), 1)
patient <- sample(30, n, replace = TRUE)
for (name in c("x", "time", "event", "entry", "stratum", "weight", "shift", "patient")) put(name, get(name))
y <- Surv(time, event)
tight <- coxph.control(eps = 1e-13, toler.chol = 1e-14, iter.max = 100)

put_cox <- function(name, fit) {
  own <- function(part, values) put(paste0(name, ".", part), values)
  own("coefficients", coef(fit))
  own("covariance", vcov(fit))
  own("tests", c(fit$loglik, fit$score, fit$wald.test))
  for (type in c("martingale", "deviance", "score", "schoenfeld")) own(type, residuals(fit, type, weighted = FALSE))
  for (scale in c("km", "identity", "log")) own(scale, cox.zph(fit, scale, terms = FALSE)$table[, "chisq"])
  patient <- data.frame(x1 = 0.5, x2 = 1, stratum = 7, shift = 0)
  own("survival", summary(survfit(fit, patient), times = c(1, 2.5, 6))$surv)
}
x1 <- x[, 1]
x2 <- x[, 2]
for (ties in c("efron", "breslow")) {
  models <- list(
    plain = coxph(y ~ x1 + x2, ties = ties, control = tight),
    strata = coxph(y ~ x1 + x2 + strata(stratum) + offset(shift), ties = ties, control = tight),
    weights = coxph(y ~ x1 + x2, weights = weight, ties = ties, control = tight),
    entry = coxph(Surv(entry, time, event) ~ x1 + x2, ties = ties, control = tight),
    all = coxph(Surv(entry, time, event) ~ x1 + x2 + strata(stratum) + offset(shift), weights = weight,
                cluster = patient, ties = ties, control = tight))
  for (name in names(models)) put_cox(paste0(ties, ".", name), models[[name]])
}

# Firth's penalty by brute force, where one group has no events.
spared <- Surv(time, event * (1 - x2))
penalised <- function(beta) {
  fit <- coxph(spared ~ x, init = beta, iter.max = 0)
  fit$loglik[1] - as.numeric(determinant(fit$var)$modulus) / 2
}
profile <- function(value) optimize(function(b) penalised(c(b, value)), c(-3, 3), maximum = TRUE, tol = 1e-9)
best <- optimize(function(value) profile(value)$objective, c(-8, 0), maximum = TRUE, tol = 1e-9)
excess <- function(value) 2 * (best$objective - profile(value)$objective) - qchisq(0.95, 1)
put("firth", c(profile(best$maximum)$maximum, best$maximum,
               uniroot(excess, best$maximum + c(-8, 0), tol = 1e-9)$root,
               uniroot(excess, best$maximum + c(0, 4), tol = 1e-9)$root,
               pchisq(excess(0) + qchisq(0.95, 1), 1, lower.tail = FALSE)))

curve <- survfit(Surv(entry, time, event) ~ 1)
put("entry_curve", cbind(curve$n.risk, curve$surv, curve$cumhaz, curve$std.chaz))
put("median", unlist(quantile(survfit(y ~ 1), 0.5)))
group <- patient %% 3
test <- survdiff(y ~ group + strata(stratum))
put("stratified_log_rank", c(test$chisq, rowSums(test$exp)))
put("kruskal_wallis", kruskal.test(time, group)$statistic)

uno <- function(...) unlist(concordance(y ~ x1, reverse = TRUE, timewt = "n/G2", ...)[c("concordance", "var")])
put("uno", c(uno(), uno(ymax = 6)))
put("clustered_concordance", concordance(y ~ x1, reverse = TRUE, cluster = patient)$var)
for (timewt in c("n", "n/G2")) {
  both <- concordance(y ~ x1 + shift, reverse = TRUE, timewt = timewt)
  put(paste0("paired.", timewt), c(-diff(coef(both)), c(1, -1) %*% vcov(both) %*% c(1, -1)))
}

estimates <- c(0.9, 0.2, 0.55, -0.1)
errors <- c(0.2, 0.15, 0.3, 0.25)
common <- metafor::rma(estimates, sei = errors, method = "EE")
random <- metafor::rma(estimates, sei = errors, method = "DL")
put("pooled", c(common$b, common$se, random$b, random$se, random$tau2, random$QE, random$I2 / 100))
put("bh", p.adjust(c(0.01, 0.04, NA, 0.03, 0.9, 0.03), "BH"))

# The screens, on a skewed gene, one with many ties and one with an outlier.
genes <- round(cbind(exp(x1 + rnorm(n)), rpois(n, 1), c(40, rnorm(n - 1))), 2)
put("genes", genes)
for (ties in c("efron", "breslow")) {
  put(paste0(ties, ".screen"), t(apply(genes, 2, function(gene) {
    alone <- coxph(y ~ gene, ties = ties, control = tight)
    beside <- coxph(y ~ gene + x, ties = ties, control = tight)
    null <- coef(coxph(y ~ x, ties = ties, control = tight))
    c(coef(alone), sqrt(alone$var), alone$score, coef(beside)[1], sqrt(beside$var[1, 1]),
      coxph(y ~ gene + x, ties = ties, init = c(0, null), iter.max = 0)$score)
  })))
}
put("log_rank_screen", apply(genes, 2, function(gene) survdiff(y ~ I(gene > median(gene)))$chisq))
close(out)
