# Reading a table, with data.table.

source("bench/peers/common.R")
library(data.table)

read_table <- function() {
  best_of_three(function() fread(exchanged("table.tsv"), nThread = 2), function(table) colSums(table[, -1]))
}

compare_with("data.table", 1e-8, 533 * 20530)
