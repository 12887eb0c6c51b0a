# Modules in one block, with WGCNA and OpenBLAS. The difference is 1 less the adjusted Rand index.
source("bench/peers/common.R")
suppressMessages(library(WGCNA))
x <- matrix(take("x"), ncol = length(ours))
stopifnot(grepl("openblas", extSoftVersion()[["BLAS"]]))

modules <- function() {
  seconds <- seconds_of(theirs <- blockwiseModules(x, power = 6, maxBlockSize = ncol(x), TOMType = "unsigned",
                                                    numericLabels = TRUE, nThreads = 2)$colors)
  if (all(ours == theirs)) return(list(seconds = seconds, difference = 0))
  pairs <- function(...) sum(choose(table(...), 2))
  chance <- pairs(ours) * pairs(theirs) / choose(length(ours), 2)
  list(seconds = seconds, difference = 1 - (pairs(ours, theirs) - chance) / ((pairs(ours) + pairs(theirs)) / 2 - chance))
}

compare_with("WGCNA", 0.01, length(x))
