\name{functions}
\alias{print.oc_result}
\alias{oc_cross_validate}
\alias{oc_permutation_test}
\alias{oc_compare}
\alias{oc_judge}
\alias{oc_net_path}
\alias{oc_reml}
\alias{oc_find_modules}
\alias{oc_simulate_cohort}
\title{Validation, comparison, paths and modules}
\description{
  Each function takes any \code{recipe}, then its data \code{x} and \code{y}, then its options, and
  returns a list. The data, \code{covariates}, \code{groups}, \code{seed} and \code{threads} are as for
  \code{\link{oc_fit}}.
}
\seealso{\code{\link{oc_options}} lists them, and the options of each.}
\examples{
cohort <- oc_simulate_cohort(samples = 80, features = 300)
oc_cross_validate(oc_screen(keep = 20) | oc_blup(), cohort$x, cohort$trait)
oc_compare(cohort$x, cohort$trait, methods = list(pls = oc_pls()), standard = "blup")
}
