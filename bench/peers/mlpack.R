# The naive-Bayes ranking, by mlpack_rank.cpp, on every tenth feature.
source("bench/peers/common.R")
prefix <- normalizePath("build/peers/mlpack")

bayes_rank <- function() {
  program <- exchanged("mlpack-rank")
  flags <- c("-std=c++20 -O3 -DNDEBUG -march=native -DARMA_DONT_USE_WRAPPER", paste0("-isystem", shQuote(prefix), "/include"))
  stopifnot(system2("c++", c(flags, "bench/peers/mlpack_rank.cpp -pthread", shQuote(file.path(prefix, "lib/libopenblas.a")),
                             "-o", shQuote(program))) == 0)
  runs <- replicate(3, time_program(program, 10), simplify = FALSE)
  list(seconds = min(sapply(runs, `[[`, "seconds")), difference = max(runs[[1]]$differences))
}

version <- strsplit(dir(file.path(prefix, "conda-meta"), "^mlpack-"), "-")[[1]][2]
compare_with("mlpack", 1e-12, file.size(exchanged("x")) / 8, version)
