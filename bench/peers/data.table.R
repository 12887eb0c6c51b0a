# Reading a table, with data.table.

source("bench/peers/common.R")
library(data.table)

read_table <- function() {
  best_of_three(function() fread(exchanged("table.tsv"), nThread = 2), function(table) colSums(table[, -1], na.rm = TRUE))
}

# It only reads the table that we read, merge and write.
kmer_merge <- read_table

compare_with("data.table", 1e-6, length(ours) * nrow(fread(exchanged("table.tsv"), select = 1)))
