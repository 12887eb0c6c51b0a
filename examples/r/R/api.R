# The recipes and functions, made when the package loads from the library's own declarations.

.onLoad <- function(libname, pkgname) {
  library <- .Call(core_describe)
  for (entry in library$recipes) assign(paste0("oc_", entry$type), constructor_of(entry), topenv())
  for (entry in library$functions) assign(paste0("oc_", entry$type), function_of(entry), topenv())
}

defaults_of <- function(entry) {
  default_of <- function(option) if (option$kind == "flag") as.logical(option$default) else option$default
  structure(lapply(entry$options, default_of), names = vapply(entry$options, `[[`, "", "name"))
}

constructor_of <- function(entry) {
  as.function(c(defaults_of(entry), bquote(new_recipe(.(entry$type), as.list(environment())))), topenv())
}

function_of <- function(entry) {
  options <- defaults_of(entry)
  takes_recipe <- "recipe" %in% names(options)
  arguments <- c(alist(recipe = , x = , y = )[c(if (takes_recipe) "recipe", entry$data)],
                 options[names(options) != "recipe"],
                 if ("y" %in% entry$data) list(covariates = NULL, groups = NULL),
                 seed = 0, threads = 1)
  as.function(c(arguments, bquote(call_library(.(entry$type), mget(.(names(arguments)), environment())))), topenv())
}

# Options as the library reads them. Recipes with names become methods.
as_data <- function(type, options) {
  plain <- function(value) {
    if (is.factor(value)) return(as.character(value))
    if (!is.list(value) || inherits(value, "oc_recipe")) return(value)
    if (!all(vapply(value, inherits, NA, "oc_recipe"))) stop(type, " takes recipes, such as oc_blup()", call. = FALSE)
    if (any(names(value) == "")) stop(type, ": name all of the methods, or none", call. = FALSE)
    if (is.null(names(value))) value else unname(Map(function(name, recipe) list(name = name, recipe = recipe), names(value), value))
  }
  c(list(type = type), lapply(Filter(Negate(is.null), options), plain))
}

new_recipe <- function(type, options) structure(as_data(type, options), class = "oc_recipe")

oc_pipeline <- function(...) new_recipe("pipeline", list(steps = unname(list(...))))

`|.oc_recipe` <- function(e1, e2) oc_pipeline(e1, e2)

format_recipe <- function(recipe) {
  if (recipe$type != "pipeline") return(recipe$type)
  paste(vapply(recipe$steps, format_recipe, ""), collapse = " | ")
}

print.oc_recipe <- function(x, ...) {
  cat("omicast recipe:", format_recipe(x), "\n")
  invisible(x)
}

call_library <- function(type, arguments) {
  if (any(vapply(arguments, is.symbol, NA))) {
    stop("argument ", names(which(vapply(arguments, is.symbol, NA)))[1], " is missing", call. = FALSE)
  }
  options <- arguments[setdiff(names(arguments), c("x", "y", "covariates", "groups", "seed", "threads"))]
  if (!is.null(options$fold_labels)) options$fold_labels <- as.integer(factor(options$fold_labels))
  x <- if (is.null(arguments[["x"]])) 0 else arguments[["x"]]
  x <- as_features(if (is.numeric(x) && is.null(dim(x))) cbind(x) else x, code_covariates(arguments[["covariates"]]))
  kinds <- if (type == "reml") "continuous" else kinds_of(c(options[names(options) == "recipe"], options[["methods"]]))
  result <- .Call(core_call, as_data(type, options), x, as_outcome(arguments[["y"]], arguments[["groups"]], kinds, rownames(x[[1]])),
                  arguments$threads, arguments$seed)
  if (!is.null(result[["x"]])) result$x <- matrix(result$x, ncol = length(result$names), dimnames = list(NULL, result$names))
  for (name in intersect(names(result), c("methods", "choices"))) {
    result[[name]] <- do.call(rbind, lapply(result[[name]], as.data.frame))
  }
  structure(result, class = "oc_result")
}

print.oc_result <- function(x, ...) {
  for (name in names(x)) {
    value <- x[[name]]
    if (is.data.frame(value)) {
      cat(name, ":\n", sep = "")
      print(value, digits = 3)
    } else {
      cat(name, ": ", if (is.atomic(value) && length(value) == 1) format(value, digits = 3) else paste(length(value), "values"), "\n", sep = "")
    }
  }
  invisible(x)
}

oc_options <- function(name = NULL) {
  entries <- unlist(.Call(core_describe), recursive = FALSE, use.names = FALSE)
  types <- paste0("oc_", vapply(entries, `[[`, "", "type"))
  if (is.null(name)) return(data.frame(name = types, help = vapply(entries, `[[`, "", "help")))
  entry <- entries[[match(match.arg(name, types), types)]]
  column <- function(field) vapply(entry$options, function(option) toString(option[[field]]), "")
  data.frame(name = column("name"), default = column("default"), choices = column("choices"), help = column("help"))
}
