# The naive-Bayes ranking, by mlpack_rank.cpp, on every tenth feature.
source("bench/peers/common.R")
prefix <- normalizePath("build/peers/mlpack")

bayes_rank <- function() {
  program <- file.path(prefix, "mlpack-rank")
  source <- "bench/peers/mlpack_rank.cpp"
  flags <- c("-std=c++20 -O3 -DNDEBUG -march=native -DARMA_DONT_USE_WRAPPER", paste0("-isystem", shQuote(prefix), "/include"))
  if (!isTRUE(file.mtime(program) > file.mtime(source))) {
    stopifnot(system2("c++", c(flags, source, "-pthread", shQuote(file.path(prefix, "lib/libopenblas.a")),
                               "-o", shQuote(program))) == 0)
  }
  best_of_program(program, if (length(ours) > 1000) 10 else 1)
}

version <- strsplit(dir(file.path(prefix, "conda-meta"), "^mlpack-"), "-")[[1]][2]
compare_with("mlpack", 1e-12, file.size(exchanged("x")) / 8, version)
