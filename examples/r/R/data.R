# R's matrices, data frames, factors and Surv objects as the library takes them.

is_blocks <- function(x) is.list(x) && !is.data.frame(x)

# as.matrix inspects each column in turn, which takes longer than many a fit.
matrix_of_frame <- function(frame) {
  if (!all(vapply(frame, is.vector, NA, "numeric"))) return(as.matrix(frame))
  values <- as.double(unlist(frame, use.names = FALSE))
  dim(values) <- dim(frame)
  dimnames(values) <- list(if (.row_names_info(frame) > 0) rownames(frame), names(frame))
  values
}

# The omics blocks and then the covariates. A matrix of doubles is not copied.
as_features <- function(x, covariates, block_names = NULL) {
  as_block <- function(block) {
    if (is.data.frame(block)) block <- matrix_of_frame(block)
    if (!is.matrix(block) || !is.numeric(block)) {
      stop("x must be a numeric matrix with samples in rows, or a list of them; factors go in covariates", call. = FALSE)
    }
    if (!is.double(block)) storage.mode(block) <- "double"
    block
  }
  blocks <- if (is_blocks(x)) x else list(x)
  if (!is.null(block_names) && !is.null(names(blocks))) {
    if (!setequal(names(blocks), block_names)) stop("the blocks must be ", toString(block_names), call. = FALSE)
    blocks <- blocks[block_names]
  }
  c(lapply(blocks, as_block), list(covariates))
}

# Each covariate's name, and a factor's levels.
coding_of <- function(covariates) {
  frame <- as.data.frame(covariates)
  lapply(names(frame), function(name) {
    if (is.numeric(frame[[name]])) list(name = name) else list(name = name, levels = levels(factor(frame[[name]])))
  })
}

# A factor becomes an indicator for each level but the first.
code_covariates <- function(covariates, coding = coding_of(covariates)) {
  if (is.null(covariates)) return(NULL)
  frame <- as.data.frame(covariates)
  # A model from another language knows only its numeric covariates.
  if (length(coding) == 0) coding <- coding_of(Filter(is.numeric, frame))
  columns_of <- function(own) {
    values <- frame[[own$name]]
    if (is.null(values)) stop("covariates has no column ", own$name, call. = FALSE)
    if (is.null(own$levels)) {
      if (!is.numeric(values)) stop("the covariate ", own$name, " must be numeric", call. = FALSE)
      return(matrix(as.double(values), dimnames = list(NULL, own$name)))
    }
    unknown <- setdiff(as.character(values), c(own$levels, NA))
    if (length(unknown) > 0) stop("the covariate ", own$name, " has the new level ", unknown[1], call. = FALSE)
    others <- own$levels[-1]
    matrix(as.double(outer(as.character(values), others, "==")), nrow(frame), dimnames = list(NULL, sprintf("%s%s", own$name, others)))
  }
  values <- do.call(cbind, lapply(coding, columns_of))
  # Row names that are more than row numbers are checked against those of x.
  if (!is.null(values) && is.character(attr(frame, "row.names"))) rownames(values) <- rownames(frame)
  values
}

# `kinds` are those that the recipes take. Two values are classes if they allow it.
as_outcome <- function(y, groups, kinds, samples) {
  if (anyNA(groups)) stop("groups has a missing value", call. = FALSE)
  outcome <- list(kind = "", values = double(), events = double(), groups = as.double(match(groups, unique(groups))))
  if (is.null(y)) return(outcome)
  if (is.data.frame(y) && ncol(y) == 1) y <- y[[1]]
  own <- if (is.matrix(y)) rownames(y) else names(y)
  if (!is.null(own) && setequal(own, samples) && !identical(own, samples)) {
    stop("x and y have the same samples in different orders", call. = FALSE)
  }
  if (inherits(y, "Surv")) {
    if (attr(y, "type") != "right") stop("y must be right-censored", call. = FALSE)
    outcome[c("kind", "values", "events")] <- list("survival", unclass(y)[, 1], unclass(y)[, 2])
  } else if (NCOL(y) != 1) {
    stop("y has several columns; for survival, use Surv(time, event)", call. = FALSE)
  } else if (!is.numeric(y) || ("binary" %in% kinds && length(unique(as.vector(y))) == 2)) {
    y <- factor(y)
    if (nlevels(y) != 2) stop("y has ", nlevels(y), " classes; it must have two", call. = FALSE)
    outcome[c("kind", "values", "classes")] <- list("binary", as.integer(y) - 1, levels(y))
  } else {
    outcome[c("kind", "values")] <- list("continuous", as.double(y))
  }
  outcome
}

kinds_of <- function(recipes) {
  if (!all(vapply(recipes, inherits, NA, "oc_recipe"))) stop("a recipe is needed, such as oc_blup()", call. = FALSE)
  Reduce(intersect, lapply(recipes, function(recipe) .Call(core_outcomes, recipe)), c("continuous", "binary", "survival"))
}
