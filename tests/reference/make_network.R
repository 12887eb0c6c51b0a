# Writes network.tsv: what limma, WGCNA and fisher.test make of small inputs. The layout is that of
# values.tsv. The larger inputs are not stored: `draw` makes them, here and in the tests.
# Usage, in this folder: Rscript make_network.R
suppressMessages({library(limma); library(WGCNA)})
out <- file("network.tsv", "w")
put <- function(name, values) {
  writeLines(paste(c(name, sprintf("%.13g", as.numeric(values))), collapse = "\t"), out)
}
writeLines(sprintf("# R %s, limma %s, WGCNA %s", getRversion(), packageVersion("limma"), packageVersion("WGCNA")), out)

# Park and Miller's generator, with sums of four for a bell shape.
state <- 1
draw <- function(rows, columns) {
  values <- numeric(4 * rows * columns)
  for (k in seq_along(values)) values[k] <- (state <<- (state * 48271) %% 2147483647) / 2147483647
  matrix((colSums(matrix(values, 4)) - 2) * sqrt(3), rows)
}

state <- 1
x <- draw(10, 1200)
level <- drop(draw(1200, 1))
x <- sweep(sweep(x, 2, exp(0.4 * level + 0.3 * drop(draw(1200, 1))), "*"), 2, level, "+")
design <- cbind(1, rep(0:1, 5), drop(draw(10, 1)))
x[, 1:5] <- x[, 1:5] + outer(design[, 2], 4^(0:4))
gappy <- x
gappy[seq(7, length(x), by = 23)] <- NA
gappy[design[, 2] == 1, 6] <- NA
gappy[-(1:3), 7] <- NA
gappy[, 8] <- NA
gappy[, 9] <- 2
for (kind in c("x", "gappy")) for (trend in c(FALSE, TRUE)) {
  own <- get(kind)
  # limma's trend takes no feature without values.
  if (trend) own[, 8] <- x[, 8]
  fit <- suppressWarnings(eBayes(lmFit(t(own), design), trend = trend))
  put(paste("limma", kind, trend, sep = "."), cbind(fit$coefficients[, 2], fit$t[, 2], log(fit$p.value[, 2]), fit$df.prior)[1:30, ])
}
fit <- eBayes(contrasts.fit(lmFit(t(x[, 1:20]), design), c(0, 1, -2)), trend = TRUE)
put("limma.contrast", fit$t)

tables <- rbind(c(3, 10, 12, 100), c(40, 50, 60, 20000), c(1, 30, 40, 100), c(900, 1000, 1000, 20000), c(12, 30, 40, 100))
put("fisher", phyper(tables[, 1] - 1, tables[, 2], tables[, 4] - tables[, 2], tables[, 3], lower.tail = FALSE, log.p = TRUE) / log(10))

# Eight modules whose factors are linked, with weak and opposed members, and features of noise.
network <- function(seed, samples = 60) {
  state <<- seed
  factors <- draw(samples, 8)
  for (m in c(2, 4, 6)) factors[, m] <- (factors[, m] * m / 4 + factors[, m - 1]) / sqrt(1 + (m / 4)^2)
  x <- draw(samples, 500)
  module <- rep(1:8, c(90, 70, 55, 45, 35, 28, 22, 12))
  for (j in seq_along(module)) {
    r <- (0.35 + 0.6 * ((j * 7) %% 20) / 20) * (if (j %% 5 == 0) -1 else 1)
    x[, j] <- sqrt(1 - r^2) * x[, j] + r * factors[, module[j]]
  }
  x[seq(11, length(x), by = 397)] <- 6
  x
}
x <- network(2)
few <- x[, 1:6]
put("bicor", bicor(few))
few[seq(3, length(few), by = 7)] <- NA
put("pairwise", stats::cor(few, use = "p"))
for (type in c("unsigned", "signed", "signed hybrid")) {
  put(paste("overlap", type), TOMsimilarity(adjacency(x, power = 5, type = type), verbose = 0)[1:5, 1:5])
}
invisible(capture.output(fit <- pickSoftThreshold(x)$fitIndices))
put("power", cbind(-sign(fit$slope) * fit$SFT.R.sq, fit$slope, fit$mean.k.))
distance <- TOMdist(adjacency(x, power = 5), verbose = 0)
tree <- hclust(as.dist(distance), "average")
put("heights", tree$height[seq(1, 499, by = 6)])
put("cut", cutreeDynamic(tree, distM = distance, minClusterSize = 10, pamStage = FALSE, deepSplit = 3, verbose = 0))
first <- moduleEigengenes(x[, 1:160], rep(1:2, c(90, 70)))
put("eigengenes", as.matrix(first$eigengenes))
put("explained", first$varExplained)

modules <- function(...) blockwiseModules(..., TOMType = "unsigned", numericLabels = TRUE, minModuleSize = 15)$colors
for (depth in 0:4) for (type in c("unsigned", "signed")) for (kind in c("pearson", "bicor")) {
  put(paste("modules", depth, type, kind), modules(network(3 + depth), power = if (type == "signed") 10 else 5, networkType = type,
                                                   corType = kind, deepSplit = depth, pamRespectsDendro = depth %% 2 == 0))
}
sets <- list(list(data = network(11)), list(data = network(12, 80)))
put("consensus", blockwiseConsensusModules(sets, power = 5, TOMType = "unsigned", numericLabels = TRUE, minModuleSize = 15,
                                           minKMEtoStay = 0.3, saveIndividualTOMs = FALSE, sampleForCalibration = FALSE, verbose = 0)$colors)
close(out)
