# PLS and support-vector regression, with scikit-learn.
source("bench/peers/common.R")
python <- "build/peers/scikit-learn/bin/python"

pls <- svr <- function() time_program(python, 1, c("bench/peers/scikit_learn.py", job))

version <- system2(python, c("-c", shQuote("import sklearn; print(sklearn.__version__)")), stdout = TRUE)
compare_with("scikit-learn", if (job == "pls") 1e-8 else 1e-3, length(take("x")), version)
