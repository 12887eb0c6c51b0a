# Writes prediction.tsv: a small wide cohort, and what pls, kernlab, gaston and BGLR make of it. The
# layout is that of values.tsv. The first 80 samples train, and the other 60 are new.
# Usage, in this folder: Rscript make_prediction.R
suppressMessages({library(pls); library(kernlab); library(gaston); library(BGLR)})
set.seed(8)
out <- file("prediction.tsv", "w")
put <- function(name, values) {
  writeLines(paste(c(name, sprintf("%.13g", as.numeric(values))), collapse = "\t"), out)
}
tools <- c("pls", "kernlab", "gaston", "BGLR")
writeLines(paste("# R", getRversion(), paste(tools, sapply(tools, function(p) format(packageVersion(p))), collapse = " ")), out)

all <- round(matrix(rnorm(140 * 100), 140) + outer(rnorm(140), rnorm(100)) / 2 + 5, 1)
trait <- round(all[, 1:4] %*% c(1, -0.8, 0.6, 0.5) + all[, 21:100] %*% rnorm(80, sd = 0.1) + rnorm(140), 2)
put("x", all)
put("y", trait)
y <- trait[1:80]
z <- scale(all[1:80, ])
new <- scale(all[-(1:80), ], attr(z, "scaled:center"), attr(z, "scaled:scale"))

fit <- plsr(y ~ z, ncomp = 8, validation = "CV", segments = split(1:80, 0:79 %% 4))
put("pls", predict(fit, data.frame(z = I(new))))
put("pls.errors", fit$validation$PRESS / 80)

# Our products are over their mean diagonal.
unit <- 100 * 79 / 80
machine <- function(kernel, kpar) {
  fit <- ksvm(z, as.numeric(scale(y)), type = "eps-svr", scaled = FALSE, kernel = kernel, kpar = kpar, C = 2, tol = 1e-9)
  predict(fit, new) * sd(y) + mean(y)
}
put("svr.rbf", machine("rbfdot", list(sigma = 0.5 / unit)))
put("svr.polynomial", machine("polydot", list(degree = 2, scale = 1 / unit, offset = 1)))

kernel_of <- function(columns) tcrossprod(z[, columns]) / (length(columns) * 79 / 80)
blocks <- function(...) {
  fit <- lmm.aireml(y, K = lapply(list(...), kernel_of), eps = 1e-9, max_iter = 500, verbose = FALSE)
  c(fit$tau, fit$sigma2)
}
put("blocks.wide", blocks(1:20, 21:100))
put("blocks.tall", blocks(1:3, 4:30))

# BGLR's defaults, but for chains that are long enough to forget where they started.
bayes <- function(seed, sweeps) {
  set.seed(seed)
  fit <- BGLR(y, ETA = list(list(X = z, model = "BayesB")), nIter = sweeps, burnIn = sweeps / 3, verbose = FALSE,
              saveAt = file.path(tempdir(), ""))
  list(scores = fit$mu + new %*% fit$ETA[[1]]$b, inclusion = fit$ETA[[1]]$d, ve = fit$varE)
}
long <- bayes(1, 300000)
put("bayes_b.scores", long$scores)
put("bayes_b.inclusion", long$inclusion)
put("bayes_b.ve", long$ve)
put("bayes_b.errors", sapply(1:20, function(seed) mean((bayes(seed, 1500)$scores - trait[-(1:80)])^2)))
close(out)
