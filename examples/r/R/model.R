# Fitted models and their files.

new_model <- function(handle, ...) {
  structure(c(list(handle = handle, ...), .Call(core_ask, handle, "summary", NULL)), class = "oc_model")
}

oc_fit <- function(recipe, x, y = NULL, covariates = NULL, groups = NULL, seed = 0, threads = 1) {
  features <- as_features(x, code_covariates(covariates))
  kinds <- kinds_of(list(recipe))
  outcome <- as_outcome(y, groups, kinds, rownames(features[[1]]))
  if (is_blocks(x) && anyDuplicated(unlist(lapply(x, colnames))) > 0) {
    stop("the blocks share column names; put each block's name before its own", call. = FALSE)
  }
  labels <- list(classes = outcome$classes, covariates = coding_of(covariates), blocks = if (is_blocks(x)) names(x))
  new_model(.Call(core_fit, recipe, features, outcome, Filter(length, labels), threads, seed), recipe = recipe)
}

handle_of <- function(model) {
  if (!inherits(model, "oc_model")) stop("a model is needed, from oc_fit or oc_load_model", call. = FALSE)
  model$handle
}

predict.oc_model <- function(object, newdata, covariates = NULL, type = c("score", "probability", "class"), ...) {
  chkDots(...)
  type <- match.arg(type)
  x <- as_features(newdata, code_covariates(covariates, object$labels$covariates), object$labels$blocks)
  if (!object$is_predictor) {
    values <- .Call(core_ask, object$handle, "transform", x)
    rownames(values) <- rownames(x[[1]])
    return(values)
  }
  values <- .Call(core_ask, object$handle, if (type == "score") "score" else "probability", x)
  if (type == "class") {
    classes <- if (is.null(object$labels$classes)) c("other", object$positive_class) else object$labels$classes
    values <- factor(classes[1 + (values > 0.5)], classes)
  }
  structure(values, names = rownames(x[[1]]))
}

oc_signature <- function(model) {
  names <- .Call(core_ask, handle_of(model), "names", NULL)
  if (length(names) > 0) names[model$columns] else model$columns
}

coef.oc_model <- function(object, ...) {
  form <- .Call(core_ask, object$handle, "coefficients", NULL)
  if (length(form) == 0) stop("the model's score is not linear in the features", call. = FALSE)
  c("(Intercept)" = form$intercept, structure(form$coefficients[object$columns], names = oc_signature(object)))
}

print.oc_model <- function(x, ...) {
  signature <- oc_signature(x)
  cat("omicast model", if (!is.null(x$recipe)) paste(":", format_recipe(x$recipe)), "\n", sep = "")
  cat("It uses ", length(signature), " of ", x$width, " features: ", toString(signature, width = 60), "\n", sep = "")
  if (!is.null(x$positive_class)) cat("A high score stands for the class ", x$positive_class, ".\n", sep = "")
  if (identical(x$details$converged, 0)) cat("It had not converged when it was stopped.\n")
  invisible(x)
}

oc_save_model <- function(model, file) invisible(.Call(core_ask, handle_of(model), "save", path.expand(file)))

oc_load_model <- function(file) new_model(.Call(core_load, path.expand(file)))
