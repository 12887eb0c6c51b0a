\name{oc_options}
\alias{oc_options}
\title{What the library offers}
\description{Lists the recipes and functions, or the options of one, as the C++ library declares them.}
\usage{oc_options(name = NULL)}
\arguments{\item{name}{That of a recipe or function.}}
\value{A data frame.}
\examples{
oc_options()
oc_options("oc_elastic_net")
}
