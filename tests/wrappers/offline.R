# R CMD check asks the repositories for circular dependencies. An empty one keeps it off the network.
local({
  folder <- file.path(tempdir(), "src", "contrib")
  dir.create(folder, recursive = TRUE, showWarnings = FALSE)
  file.create(file.path(folder, "PACKAGES"))
  options(repos = c(CRAN = paste0("file://", tempdir())))
})
