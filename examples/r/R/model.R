# Fitted models and their files.

new_model <- function(handle, ...) {
  structure(c(list(handle = handle, ...), .Call(core_ask, handle, "summary", NULL)), class = "oc_model")
}

oc_fit <- function(recipe, x, y = NULL, covariates = NULL, groups = NULL, seed = 0, threads = 1) {
  if (!inherits(recipe, "oc_recipe")) stop("recipe must be a recipe, such as oc_blup()", call. = FALSE)
  coded <- code_covariates(covariates)
  outcome <- as_outcome(y, groups, recipe)
  handle <- .Call(core_fit, recipe, as_features(x, coded$values), outcome, threads, seed)
  new_model(handle, recipe = recipe, classes = outcome$classes, levels = coded$levels)
}

predict.oc_model <- function(object, newdata, covariates = NULL, type = c("score", "probability", "class"), ...) {
  chkDots(...)
  type <- match.arg(type)
  x <- as_features(newdata, code_covariates(covariates, object$levels)$values)
  if (!object$is_predictor) {
    values <- .Call(core_ask, object$handle, "transform", x)
    rownames(values) <- rownames(x[[1]])
    return(values)
  }
  values <- .Call(core_ask, object$handle, if (type == "score") "score" else "probability", x)
  if (type == "class") {
    classes <- if (is.null(object$classes)) c("other", object$positive_class) else object$classes
    values <- factor(classes[1 + (values > 0.5)], classes)
  }
  structure(values, names = rownames(x[[1]]))
}

oc_signature <- function(model) {
  names <- .Call(core_ask, model$handle, "names", NULL)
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

oc_save_model <- function(model, file) invisible(.Call(core_ask, model$handle, "save", path.expand(file)))

oc_load_model <- function(file) new_model(.Call(core_load, path.expand(file)))
