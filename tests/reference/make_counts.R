# Writes counts.tsv: small count tables, and what edgeR makes of them. The layout is that of
# values.tsv, with samples in the rows of each matrix.
# Usage, in this folder: Rscript make_counts.R

library(edgeR)
set.seed(1)

out <- file("counts.tsv", "w")
put <- function(name, values) {
  writeLines(paste(c(name, sprintf("%.15g", as.numeric(values))), collapse = "\t"), out)
}
writeLines(sprintf("# R %s, edgeR %s", getRversion(), packageVersion("edgeR")), out)

draw <- function(samples, genes, level) {
  means <- outer(exp(rnorm(genes, level, 2)), runif(samples, 0.4, 2.5))
  matrix(rnbinom(length(means), mu = means, size = 3), genes)
}

# Small counts give many tied ratios, and most upper quartiles of the sparse table are 0.
tables <- list(deep = draw(14, 90, 3), shallow = draw(14, 90, 0.5), sparse = draw(14, 90, -3))
for (name in names(tables)) {
  put(paste0(name, ".counts"), t(tables[[name]]))
  put(paste0(name, ".factors"), calcNormFactors(tables[[name]]))
}

counts <- tables$deep
put("deep.expressed", which(filterByExpr(counts, group = rep(1, ncol(counts)))) - 1)
put("deep.cpm", t(cpm(counts)[1:3, ]))
put("deep.log_cpm", t(cpm(counts, log = TRUE)[1:3, ]))
put("deep.tmm_log_cpm", t(cpm(calcNormFactors(DGEList(counts)), log = TRUE)[1:3, ]))

# Each sample against the average of the first ten.
training <- counts[, 1:10]
average <- rowMeans(t(t(training) / colSums(training))) * mean(colSums(training))
factors <- calcNormFactors(cbind(average, counts), refColumn = 1)
put("deep.pooled_cpm", t(cpm(counts, lib.size = colSums(counts) * factors[-1] / factors[1])[1:3, ]))

# The patient whom tests/io/models/version-1-study.json scores.
patient <- c(180, 390, 700, 310, 420)
factors <- calcNormFactors(cbind(c(100, 200, 300, 150, 250), patient), refColumn = 1)
per_million <- 1e6 * patient / (sum(patient) * factors[2] / factors[1])
logged <- log2((per_million + 2000) / (1 + 2 * 2000 / 1e6))
put("version_1.score", -10 + 0.5 * logged[1] + 0.25 * logged[5] - 1.5 + 2)
close(out)
