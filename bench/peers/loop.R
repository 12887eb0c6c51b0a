# Top-scoring pairs, by the plain double loop of pair_loop.cpp.
source("bench/peers/common.R")

pair_scan <- function() best_of_program("build/bin/pair-loop", 1)
pair_cv <- function() best_of_program("build/bin/pair-loop", if (is_paper) 100 else 1000)

compare_with("a plain loop", 1e-12, length(take("x")), version = "")
