# Top-scoring pairs, by the plain double loop of pair_loop.cpp.
source("bench/peers/common.R")

by_loop <- function(every) {
  runs <- replicate(3, time_program("build/bin/pair-loop", every), simplify = FALSE)
  list(seconds = min(sapply(runs, `[[`, "seconds")), difference = max(runs[[1]]$differences))
}

pair_scan <- function() by_loop(1)
pair_cv <- function() by_loop(100)

compare_with("a plain loop", 1e-12, length(take("x")), version = "")
