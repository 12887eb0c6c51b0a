\name{oc_fit}
\alias{oc_fit}
\alias{predict.oc_model}
\alias{coef.oc_model}
\alias{print.oc_model}
\alias{oc_signature}
\alias{oc_save_model}
\alias{oc_load_model}
\title{Models}
\description{
  Fits a recipe to all samples. To learn how well it will do, give the recipe to
  \code{\link{oc_cross_validate}}. A model survives \code{saveRDS}; its file opens in C++ and Python too.
}
\usage{
oc_fit(recipe, x, y = NULL, covariates = NULL, groups = NULL, seed = 0, threads = 1)
\method{predict}{oc_model}(object, newdata, covariates = NULL,
  type = c("score", "probability", "class"), ...)
\method{coef}{oc_model}(object, ...)
\method{print}{oc_model}(x, ...)
oc_signature(model)
oc_save_model(model, file)
oc_load_model(file)
}
\arguments{
  \item{recipe}{See \link{recipes}.}
  \item{x, newdata}{A numeric matrix with samples in rows, or a list of them, one for each omics block.
    New samples are matched by column name if both have names. For \code{print}, a model.}
  \item{y}{Numbers for a trait; a factor, whose second level is the positive class, as is the higher of just two numbers; or a \code{Surv} object.}
  \item{covariates}{A data frame of clinical variables, which no step drops or shrinks.}
  \item{groups}{Samples with equal values are one patient, and stay in one fold.}
  \item{seed, threads}{Only the seed can change a result. \code{set.seed} plays no part.}
  \item{object, model}{A model.}
  \item{type}{A score is higher for a higher value, the positive class or a higher risk.}
  \item{file}{A path.}
  \item{...}{Not used.}
}
\value{
  \code{oc_fit} and \code{oc_load_model} give a model, whose \code{details} tell of the fit.
  \code{predict} gives a value for each sample, or a transformer's matrix. \code{oc_signature} gives the
  features that the model uses, and \code{coef} their coefficients, per unit after any logarithm.
}
\examples{
cohort <- oc_simulate_cohort(samples = 80, features = 300)
model <- oc_fit(oc_elastic_net(), cohort$x, factor(cohort$label))
coef(model)
predict(model, cohort$x[1:3, ], type = "probability")
}
