# The R side of overhead.py. Arguments: FOLDER SAMPLES OUTCOME REPEATS CALL SHAPE
library(omicast)
arguments <- commandArgs(trailingOnly = TRUE)
take <- function(name) readBin(file.path(arguments[1], name), "double", file.size(file.path(arguments[1], name)) / 8)
x <- take("x")
dim(x) <- c(as.numeric(arguments[2]), length(x) / as.numeric(arguments[2]))
if (arguments[6] == "integer") storage.mode(x) <- "integer"
if (arguments[6] %in% c("named", "frame")) dimnames(x) <- list(paste0("p", seq_len(nrow(x))), paste0("gene", seq_len(ncol(x))))
if (arguments[6] == "frame") x <- as.data.frame(x)
y <- switch(arguments[3], survival = survival::Surv(take("y"), take("event")), binary = factor(take("y")), take("y"))
job <- str2lang(arguments[5])
cat(min(replicate(as.numeric(arguments[4]), {
  start <- Sys.time()
  eval(job)
  as.numeric(Sys.time() - start, units = "secs")
})))
