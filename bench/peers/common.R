# What the peers' scripts share. Each is run as: Rscript SCRIPT JOB DIR TABLE

arguments <- commandArgs(trailingOnly = TRUE)
job <- arguments[1]
exchanged <- function(name) file.path(arguments[2], name)
take <- function(name) readBin(exchanged(name), "double", file.size(exchanged(name)) / 8)
ours <- take("answer")

best_of_three <- function(work, answer_of = identity) {
  seconds <- Inf
  for (i in 1:3) seconds <- min(seconds, system.time(result <- work())[["elapsed"]])
  list(seconds = seconds, difference = max(abs(answer_of(result) - ours)))
}

# A peer program prints its seconds, and then its answer, for every `every`th part of the job.
time_program <- function(command, every, before = NULL) {
  printed <- as.numeric(system2(command, c(before, arguments[2], every), stdout = TRUE))
  own <- ours[seq(1, length(ours), by = every)]
  stopifnot(length(printed) == 1 + length(own))
  list(seconds = printed[1] * length(ours) / length(own), differences = abs(printed[-1] - own))
}

# Runs the function that is named like the job, checks that our answer agrees, and appends a row to
# the table.
compare_with <- function(package, tolerance, input_values, version = packageVersion(package)) {
  peer <- get(chartr("-", "_", job))()
  if (!isTRUE(peer$difference < tolerance)) stop(job, ": the answers differ by ", peer$difference)

  measures <- take("measures")
  name <- trimws(paste(package, version))
  cat(sprintf("%s\t%.4f\t%s\t%.3f\t%.1f\n", job, measures[1], name, peer$seconds,
              peer$seconds / measures[1]), file = arguments[3], append = TRUE)
  cat(sprintf("%s: %.3f s against %.2f s for %s, %.1fx (%.1fx on our one thread)\n", job, measures[1],
              peer$seconds, name, peer$seconds / measures[1], peer$seconds / measures[2]))
  cat(sprintf("  answers within %.0e; our peak memory is %.0f MB, of which %.0f MB is the input\n",
              peer$difference, measures[3] / 1e6, 8 * input_values / 1e6))
}
