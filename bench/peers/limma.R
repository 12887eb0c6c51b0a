# The moderated t, with limma.
source("bench/peers/common.R")
library(limma)
design <- cbind(1, take("class"))
x <- t(matrix(take("x"), nrow = nrow(design)))

moderated_t <- function() best_of_three(function() eBayes(lmFit(x, design)), function(fit) c(fit$t[, 2], fit$p.value[, 2]))

compare_with("limma", 1e-8, length(x))
