# Writes values.tsv: small random inputs, and what R's survival and rrBLUP make of them.
# Each line is a name and its numbers; matrices go column by column.
# Usage, in this folder: Rscript make_values.R

library(survival)
library(rrBLUP)
set.seed(1)

out <- file("values.tsv", "w")
put <- function(name, values) {
  writeLines(paste(c(name, sprintf("%.15g", as.numeric(values))), collapse = "\t"), out)
}
writeLines(sprintf("# R %s, survival %s, rrBLUP %s", getRversion(), packageVersion("survival"),
                   packageVersion("rrBLUP")), out)

# Survival, with many tied times and an event at time 0.
n <- 80
x <- round(cbind(rnorm(n), rbinom(n, 1, 0.4), rnorm(n, 60, 10)), 2)
failure <- rexp(n, 0.15 * exp(0.8 * x[, 1] - 0.5 * x[, 2]))
censoring <- runif(n, 0, 20)
time <- round(pmin(failure, censoring))
event <- as.numeric(failure <= censoring)
group <- sample(3, n, replace = TRUE)
risk <- round(x[, 1], 1)
y <- Surv(time, event)
for (name in c("x", "time", "event", "group", "risk")) put(name, get(name))

for (ties in c("efron", "breslow")) {
  fit <- coxph(y ~ x, ties = ties, control = coxph.control(eps = 1e-12, toler.chol = 1e-13))
  put(paste0(ties, ".coefficients"), coef(fit))
  put(paste0(ties, ".covariance"), vcov(fit))
  put(paste0(ties, ".p_values"), coef(summary(fit))[, 5])
  put(paste0(ties, ".log_likelihoods"), fit$loglik)
  put(paste0(ties, ".tests"), c(fit$score, fit$wald.test, summary(fit)$logtest["pvalue"]))
}
put("deviance_residuals", residuals(coxph(y ~ 1), type = "deviance"))

curve <- survfit(y ~ 1)
for (part in c("time", "n.risk", "surv", "lower", "upper", "cumhaz")) {
  put(paste0("curve.", part), curve[[part]])
}
put("curve.median", summary(curve)$table["median"])

test <- survdiff(y ~ group)
put("log_rank", c(test$chisq, test$pvalue))
put("log_rank.expected", test$exp)

agreement <- concordance(y ~ risk, reverse = TRUE)
put("concordance", c(agreement$concordance, sqrt(agreement$var)))
put("descriptive", c(median(risk), mad(risk), sd(risk), cor(risk, time)))

# Mixed models with two covariates, with more features than samples and with fewer.
n <- 40
markers <- matrix(rbinom(n * 60, 2, 0.4), n)
covariates <- round(cbind(rnorm(n, 50, 8), rbinom(n, 1, 0.5)), 1)
trait <- round(markers[, 1:15] %*% rnorm(15, sd = 0.5) + 0.05 * covariates[, 1] + rnorm(n), 3)
for (name in c("markers", "covariates", "trait")) put(name, get(name))

for (width in c(60, 15)) {
  z <- scale(markers[, 1:width])
  size <- mean(rowSums(z^2))
  for (method in c("REML", "ML")) {
    name <- paste0(method, width)
    solve <- function(...) {
      mixed.solve(trait, X = cbind(1, covariates), method = method, ...)
    }
    fit <- solve(K = tcrossprod(z) / size)
    put(paste0(name, ".components"), c(fit$Vu, fit$Ve, fit$LL))
    put(paste0(name, ".fixed"), fit$beta)
    put(paste0(name, ".random"), fit$u)
    put(paste0(name, ".effects"), solve(Z = z / sqrt(size))$u / sqrt(size) / attr(z, "scaled:scale"))
  }
}
close(out)
