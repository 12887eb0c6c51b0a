# The elastic net, with glmnet. Folds and subsamples run on two processes.
source("bench/peers/common.R")
suppressMessages(library(glmnet))
trait <- take("y")
class <- take("class")
x <- matrix(take("x"), nrow = length(trait))
sds <- sqrt(colMeans(sweep(x, 2, colMeans(x))^2))

# The difference is the most by which our objective is the worse, at any penalty.
path <- function(y, loss, alpha = 1, ...) {
  own <- matrix(ours, nrow = ncol(x) + 2)
  objectives <- function(intercepts, beta, penalties) {
    sizes <- abs(as.matrix(beta)) * sds
    apply(sweep(as.matrix(x %*% beta), 2, intercepts, "+"), 2, loss) +
      penalties * colSums(alpha * sizes + (1 - alpha) * sizes^2 / 2)
  }
  seconds <- best_of_three(function() fit <<- glmnet(x, y, alpha = alpha, ...), function(fit) ours)$seconds
  # glmnet ends a path that gains little, which can only shorten its time.
  own <- own[, seq_along(fit$lambda)]
  stopifnot(max(abs(fit$lambda / own[1, ] - 1)) < 1e-8)
  theirs <- objectives(if (is.null(fit$a0)) 0 else fit$a0, fit$beta, fit$lambda)
  list(seconds = seconds, difference = max(objectives(own[2, ], own[-(1:2), ], fit$lambda) - theirs, 0))
}

lasso_path <- function() path(trait, function(eta) mean((trait - eta)^2) / 2)

logistic_path <- function(...) path(class, function(eta) mean(log1p(exp(eta)) - class * eta), family = "binomial", ...)

cox_path <- function(share = 0.05, ...) {
  y <- survival::Surv(take("time"), take("event"))
  loss <- function(eta) -survival::coxph(y ~ offset(eta))$loglik / nrow(y)
  path(y, loss, family = "cox", cox.ties = "efron", lambda.min.ratio = share, ...)
}

logistic_net <- function() logistic_path(alpha = 0.01)
cox_net <- function() cox_path(0.01, alpha = 0.01)

# The fits of cv.glmnet, without its overhead. The errors differ as far as glmnet stops early.
lasso_cv <- function() {
  held_out <- matrix(take("held_out"), nrow = nrow(x)) == 1
  penalties <- glmnet(x, trait)$lambda
  ours <<- ours[seq_along(penalties)]
  fit <- function(k) {
    if (k == 0) return(0 * glmnet(x, trait)$lambda)
    test <- held_out[, k]
    colSums((predict(glmnet(x[!test, ], trait[!test], lambda = penalties), x[test, ]) - trait[test])^2)
  }
  best_of_three(function() Reduce(`+`, on_two(0:ncol(held_out), fit)) / nrow(x))
}

# The frequencies differ by chance, since each side draws its own subsamples.
stability <- function() {
  penalty <- take("settings")[1]
  subsamples <- take("settings")[2]
  by_class <- split(seq_along(class), class)
  chosen <- function(seed) {
    set.seed(seed)
    rows <- unlist(lapply(by_class, function(own) sample(own, round(0.75 * length(own)))))
    glmnet(x[rows, ], class[rows], family = "binomial", lambda = penalty)$beta[, 1] != 0
  }
  best_of_three(function() Reduce(`+`, on_two(1:subsamples, chosen)) / subsamples)
}

compare_with("glmnet", switch(job, "lasso-cv" = max(0.01, 3 / nrow(x)), stability = 2.7 / sqrt(take("settings")[2]), 1e-10), length(x))
