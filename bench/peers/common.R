# What the peers' scripts share. Each is run as: Rscript SCRIPT JOB[@SHAPE] DIR TABLE

arguments <- commandArgs(trailingOnly = TRUE)
job <- sub("@.*", "", arguments[1])
is_paper <- job == arguments[1]
exchanged <- function(name) file.path(arguments[2], name)
take <- function(name) readBin(exchanged(name), "double", file.size(exchanged(name)) / 8)
ours <- take("answer")

# system.time() counts only whole milliseconds.
seconds_of <- function(expression) {
  gc()
  start <- Sys.time()
  force(expression)
  as.numeric(Sys.time() - start, units = "secs")
}

# Three runs that each give their `seconds`; at other shapes than the paper's, fewer if they are slow.
runs_of <- function(work) {
  runs <- list(work(1))
  if (is_paper || runs[[1]]$seconds < 1) runs <- c(runs, lapply(2:3, work))
  runs
}

fastest <- function(runs) min(sapply(runs, `[[`, "seconds"))

best_of_three <- function(work, answer_of = identity) {
  runs <- runs_of(function(run) {
    seconds <- seconds_of(result <- work())
    list(seconds = seconds, difference = max(abs(answer_of(result) - ours)))
  })
  list(seconds = fastest(runs), difference = runs[[1]]$difference)
}

# Two processes, unless starting them would take longer than the work.
on_two <- function(items, work) {
  parallel::mclapply(items, work, mc.cores = if (file.size(exchanged("x")) > 1e5) 2 else 1)
}

# A peer program prints its seconds, and then its answer, for every `every`th part of the job.
time_program <- function(command, every, before = NULL) {
  printed <- as.numeric(system2(command, c(before, arguments[2], every), stdout = TRUE))
  own <- ours[seq(1, length(ours), by = every)]
  stopifnot(length(printed) == 1 + length(own))
  list(seconds = printed[1] * length(ours) / length(own), difference = max(abs(printed[-1] - own)))
}

best_of_program <- function(...) {
  runs <- runs_of(function(run) time_program(...))
  list(seconds = fastest(runs), difference = runs[[1]]$difference)
}

# Runs the function that is named like the job, checks that our answer agrees, and appends a row to
# the table.
compare_with <- function(package, tolerance, input_values, version = packageVersion(package)) {
  peer <- get(chartr("-", "_", job))()

  measures <- take("measures")
  name <- trimws(paste(package, version))
  label <- if (is_paper) job else paste0(job, "@", basename(sub("[^@]*@", "", arguments[1])))
  cat(sprintf("%s: %.3g s against %.3g s for %s, %.1fx%s\n", label, measures[1], peer$seconds, name,
              peer$seconds / measures[1],
              if (is_paper) sprintf(" (%.1fx on our one thread)", peer$seconds / measures[2]) else ""))
  cat(sprintf("  answers within %.0e; our peak memory is %.0f MB, of which %.0f MB is the input\n",
              peer$difference, measures[3] / 1e6, 8 * input_values / 1e6))
  if (!isTRUE(peer$difference < tolerance)) stop(label, ": the answers differ")
  cat(sprintf("%s\t%.4g\t%s\t%.4g\t%.1f\n", label, measures[1], name, peer$seconds,
              peer$seconds / measures[1]), file = arguments[3], append = TRUE)
}
