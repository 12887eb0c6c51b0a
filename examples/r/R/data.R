# R's matrices, data frames, factors and Surv objects as the library takes them.

# The omics blocks and then the covariates. A matrix of doubles is not copied.
as_features <- function(x, covariates) {
  as_block <- function(block) {
    if (is.data.frame(block)) block <- as.matrix(block)
    if (!is.matrix(block) || !is.numeric(block)) {
      stop("x must be a numeric matrix with samples in rows, or a list of them; factors go in covariates", call. = FALSE)
    }
    if (!is.double(block)) storage.mode(block) <- "double"
    block
  }
  c(lapply(if (is.list(x) && !is.data.frame(x)) x else list(x), as_block), list(covariates))
}

# Factors become indicators. New samples are coded with the `levels` of training.
code_covariates <- function(covariates, levels = NULL) {
  if (is.null(covariates)) return(NULL)
  frame <- stats::model.frame(~ ., as.data.frame(covariates), na.action = stats::na.pass, xlev = levels)
  levels <- stats::.getXlevels(stats::terms(frame), frame)
  contrasts <- if (length(levels) > 0) lapply(levels, function(own) "contr.treatment")
  values <- stats::model.matrix(stats::terms(frame), frame, contrasts)[, -1, drop = FALSE]
  # Row names that are more than row numbers are checked against those of x.
  if (!is.character(attr(as.data.frame(covariates), "row.names"))) rownames(values) <- NULL
  list(values = values, levels = levels)
}

as_outcome <- function(y, groups, recipe) {
  if (anyNA(groups)) stop("groups has a missing value", call. = FALSE)
  outcome <- list(kind = "", values = double(), events = double(), groups = as.double(match(groups, unique(groups))), positive = "")
  if (is.null(y)) return(outcome)
  if (inherits(y, "Surv")) {
    if (attr(y, "type") != "right") stop("y must be right-censored", call. = FALSE)
    outcome[c("kind", "values", "events")] <- list("survival", unclass(y)[, 1], unclass(y)[, 2])
  } else if (!is.numeric(y) || (!is.null(recipe) && identical(.Call(core_outcomes, recipe), "binary"))) {
    y <- droplevels(as.factor(y))
    if (nlevels(y) != 2) stop("y has ", nlevels(y), " classes; it must have two", call. = FALSE)
    outcome[c("kind", "values", "positive", "classes")] <- list("binary", as.integer(y) - 1, levels(y)[2], levels(y))
  } else {
    if (NCOL(y) != 1) stop("y has several columns; for survival, use Surv(time, event)", call. = FALSE)
    outcome[c("kind", "values")] <- list("continuous", as.double(y))
  }
  outcome
}
