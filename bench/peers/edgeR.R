# Normalising counts, with edgeR.

source("bench/peers/common.R")
suppressMessages(library(edgeR))

counts <- t(matrix(take("x"), nrow = length(ours)))
tmm <- function() best_of_three(function() calcNormFactors(counts))

compare_with("edgeR", 1e-8, length(counts))
