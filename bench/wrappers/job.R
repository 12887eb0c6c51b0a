# The R side of overhead.py. Arguments: FOLDER SAMPLES OUTCOME REPEATS CALL
library(omicast)
arguments <- commandArgs(trailingOnly = TRUE)
take <- function(name) readBin(file.path(arguments[1], name), "double", file.size(file.path(arguments[1], name)) / 8)
x <- take("x")
dim(x) <- c(as.numeric(arguments[2]), length(x) / as.numeric(arguments[2]))
y <- switch(arguments[3], survival = survival::Surv(take("y"), take("event")), binary = factor(take("y")), take("y"))
job <- str2lang(arguments[5])
cat(min(replicate(as.numeric(arguments[4]), {
  start <- Sys.time()
  eval(job)
  as.numeric(Sys.time() - start, units = "secs")
})))
