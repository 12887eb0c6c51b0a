# Counting k-mers, with KMC. Its whole table, and Jellyfish's, must be that of kmer-table.
source("bench/peers/common.R")
shell <- function(...) stopifnot(system(paste("cd", shQuote(arguments[2]), "&&", ...)) == 0)
kmer_table <- shQuote(normalizePath("build/bin/kmer-table"))

kmer_count <- function() {
  count <- function(...) best_of_three(function() shell("kmc -k31 -ci1 -cs1000000000 -t2 -m4 -hp", ..., "reads.fastq kmc . >kmc.log"), function(...) ours)
  seconds <- min(count()$seconds, count("-r")$seconds)
  shell("kmc_tools -hp transform kmc dump -s kmc.tsv &&", kmer_table, "--out ours.tsv reads.fastq >/dev/null")
  shell("tail -n +2 ours.tsv | cmp - kmc.tsv && rm ours.tsv")
  shell("jellyfish count -C -m 31 -s 60M -t 2 -o reads.jf reads.fastq && jellyfish dump -ct reads.jf | LC_ALL=C sort -S 3G | cmp - kmc.tsv")
  log <- readLines(exchanged("kmc.log"))
  stated <- function(what) as.numeric(sub(".*:", "", grep(what, log, value = TRUE, fixed = TRUE)))
  list(seconds = seconds, difference = max(abs(c(stated("unique counted k-mers"), stated("Total no. of k-mers")) - ours)))
}

compare_with("KMC", 0.5, file.size(exchanged("reads.fastq")) / 8, strsplit(system("kmc", intern = TRUE)[1], " ")[[1]][5])
