# Writes classes.tsv: a small wide cohort, and what glmnet, glm, logistf, e1071, pROC and t.test make
# of it. The layout is that of values.tsv.
# Usage, in this folder: Rscript make_classes.R
suppressMessages({library(glmnet); library(e1071); library(pROC); library(logistf)})
set.seed(5)
out <- file("classes.tsv", "w")
put <- function(name, values) {
  writeLines(paste(c(name, sprintf("%.13g", as.numeric(values))), collapse = "\t"), out)
}
tools <- c("glmnet", "e1071", "pROC", "logistf")
writeLines(paste("# R", getRversion(), paste(tools, sapply(tools, function(p) format(packageVersion(p))), collapse = ", ")), out)

n <- 40
p <- 90
x <- round(sweep(matrix(rnorm(n * p), n) + rnorm(n), 2, exp(rnorm(p, 0, 0.5)), "*") + 3, 1)
signal <- drop(scale(x[, 1:3]) %*% c(1, -1, 0.5))
trait <- round(10 + 2 * signal + rnorm(n), 1)
label <- rbinom(n, 1, plogis(1.5 * signal - 0.5))
failure <- rexp(n, 0.2 * exp(0.8 * signal))
time <- ceiling(pmin(failure, 9))
event <- as.numeric(failure <= 9)
weight <- round(runif(n, 0.5, 3), 1)
fold <- rep(1:4, length.out = n)
for (name in c("x", "trait", "label", "time", "event", "weight")) put(name, get(name))

# For each setting: six penalties, glmnet's objective at its own tolerance, and its scores of three
# samples at a far tighter one. The last column is unpenalised where `covariate` is set.
outcomes <- list(gaussian = trait, binomial = label, cox = survival::Surv(time, event))
put_path <- function(name, family, alpha = 1, w = rep(1, n), standardize = TRUE, covariate = FALSE, ties = "efron") {
  factors <- c(rep(1, p - 1), 1 - covariate)
  run <- function(...) glmnet(x, outcomes[[family]], family, weights = w, alpha = alpha, standardize = standardize,
                              penalty.factor = factors, nlambda = 6, lambda.min.ratio = 0.15, cox.ties = ties, ...)
  loose <- run()
  tight <- run(lambda = loose$lambda, control = list(thresh = if (family == "cox") 1e-13 else 1e-16, maxit = 1e6))
  stopifnot(length(tight$lambda) == 6)
  # glmnet scales its factors to sum to p.
  put(paste0(name, ".penalties"), loose$lambda * p / sum(factors))
  put(paste0(name, ".loose"), rbind(if (family == "cox") 0 else loose$a0, as.matrix(loose$beta))[, c(2, 4, 6)])
  put(paste0(name, ".scores"), sweep(x[1:3, ], 2, x[4, ]) %*% as.matrix(tight$beta)[, -1])
  put(paste0(name, ".explained"), tight$dev.ratio[-1])
}
for (family in names(outcomes)) {
  put_path(paste0(family, ".lasso"), family)
  put_path(paste0(family, ".mixed"), family, alpha = 0.3, w = weight, covariate = TRUE, ties = "breslow")
  put_path(paste0(family, ".plain"), family, alpha = 0.8, standardize = FALSE)
}
for (family in c("gaussian", "binomial")) {
  ridge <- glmnet(x, outcomes[[family]], family, alpha = 0, lambda = c(20, 2), control = list(thresh = 1e-22))
  put(paste0(family, ".ridge"), as.matrix(coef(ridge)))
}
for (measure in c("deviance", "mse")) {
  curve <- cv.glmnet(x, label, family = "binomial", foldid = fold, type.measure = measure,
                     lambda = 0.3 * 0.7^(0:6), control = list(thresh = 1e-16))
  put(paste0("curve.", measure), cbind(curve$cvm, curve$cvsd))
  put(paste0("chosen.", measure), curve$index - 1)
}

fit <- glm(label ~ x[, 1:3], binomial, control = glm.control(epsilon = 1e-15))
put("logistic", coef(summary(fit))[, -3])
put("logistic.covariance", vcov(fit))
put("logistic.deviances", c(fit$null.deviance, fit$deviance))
patient <- (seq_len(n) - 1) %/% 2
put("logistic.robust", vcov(fit) %*% crossprod(rowsum(model.matrix(fit) * (label - fitted(fit)), patient)) %*% vcov(fit))
parts <- label * (seq_len(n) %% 2)
firth <- logistf(label ~ x[, 1] + parts, control = logistf.control(xconv = 1e-12, gconv = 1e-12, lconv = 1e-12, maxit = 1000),
                 plcontrol = logistpl.control(xconv = 1e-12, lconv = 1e-12, maxit = 1000))
put("firth", cbind(coef(firth), firth$ci.lower, firth$ci.upper, firth$prob))

first <- data.frame(x[, 1:5])
put("naive_bayes", predict(naiveBayes(first, factor(label)), first, "raw", threshold = 0)[, 2])
put("bayes_f1", sapply(1:20, function(j) mean(sapply(1:4, function(k) {
  own <- data.frame(value = x[, j])
  calls <- predict(naiveBayes(own[fold != k, , drop = FALSE], factor(label[fold != k])), own[fold == k, , drop = FALSE]) == 1
  2 * sum(calls * label[fold == k]) / sum(calls + label[fold == k])
}))))
for (equal in c(FALSE, TRUE)) {
  put(paste0("t.", equal), t(apply(x[, 1:5], 2, function(gene) {
    unlist(t.test(gene[label == 1], gene[label == 0], var.equal = equal)[c("statistic", "parameter", "p.value")])
  })))
}

curves <- lapply(c(1, 3), function(j) roc(label, x[, j], direction = "<", levels = 0:1))
put("roc", cbind(rev(1 - curves[[1]]$specificities), rev(curves[[1]]$sensitivities)))
put("delong", ci.auc(curves[[1]]))
put("delong.paired", unlist(roc.test(curves[[1]], curves[[2]])[c("conf.int", "p.value")]))
close(out)
