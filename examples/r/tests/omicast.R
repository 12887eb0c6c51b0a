library(omicast)

cohort <- oc_simulate_cohort(samples = 80, features = 200, planted = 5)
x <- cohort$x
y <- cohort$trait
recipe <- oc_screen(keep = 10) | oc_blup()
near <- function(a, b) isTRUE(all.equal(as.numeric(a), as.numeric(b), tolerance = 1e-7))
refuses <- function(call, words) grepl(words, tryCatch({call; ""}, error = conditionMessage))

# Names are kept and matched, and the coefficients are the score.
model <- oc_fit(recipe, x, y)
signature <- oc_signature(model)
stopifnot(length(intersect(signature, colnames(x)[cohort$columns])) >= 4,
          identical(predict(model, x[, rev(signature)]), predict(model, as.data.frame(x))),
          near(cbind(1, x[, signature]) %*% coef(model), predict(model, x)),
          grepl("10 of 200", capture.output(model)[2]),
          refuses(predict(model, x[, setdiff(colnames(x), signature[1])]), signature[1]),
          refuses(oc_fit(recipe, replace(x, 81, NA), y), "gene002"),
          refuses(oc_fit(oc_screen(keep = 2.5), x, y), "keep is 2.5"),
          refuses(oc_fit(oc_blup(), x, factor(cohort$label)), "class_as_trait"),
          refuses(oc_cross_validate(recipe, x), "y is missing"),
          identical(formals(oc_screen)$keep, 100))

# A frame is its matrix, with or without row names, unless a column is no number.
frame <- data.frame(x[, 1:3], count = 1:80)
for (rows in list(frame, frame[80:1, ])) {
  stopifnot(identical(predict(oc_fit(oc_standardize(), rows), rows), predict(oc_fit(oc_standardize(), as.matrix(rows)), as.matrix(rows))))
}
stopifnot(refuses(oc_fit(oc_blup(), transform(frame, count = factor(count)), y), "factors go in covariates"))

# Factors, as an outcome and as covariates, mean what they do to glm.
clinical <- data.frame(stage = rep(c("I", "II", "III", "II"), 20), age = 50 + x[, 9])
status <- factor(cohort$label, 0:1, c("well", "ill"))
model <- oc_fit(oc_logistic(), x[, 1:2], status, covariates = clinical)
theirs <- glm(status ~ x[, 1:2] + stage + age, binomial, clinical)
stopifnot(near(coef(model), coef(theirs)),
          near(predict(model, x[3, , drop = FALSE], clinical[3, ], "probability"), fitted(theirs)[3]),
          identical(predict(model, x, clinical, "class") == "ill", unname(fitted(theirs) > 0.5)))

# A file keeps the levels and the classes.
file <- tempfile()
oc_save_model(model, file)
loaded <- oc_load_model(file)
stopifnot(identical(predict(loaded, x[3, , drop = FALSE], clinical[3, ], "class"), predict(model, x, clinical, "class")[3]),
          refuses(predict(loaded, x, transform(clinical, stage = "IV")), "new level IV"))

# What could be misread is matched or refused.
rna <- unname(x[, 1:5])
protein <- unname(x[, 6:10])
model <- oc_fit(oc_blup(), list(rna = rna, protein = protein), y)
named <- structure(x, dimnames = list(paste0("p", 1:80), NULL))
stopifnot(identical(predict(model, list(protein = protein, rna = rna)), predict(model, list(rna, protein))),
          refuses(oc_fit(oc_blup(), list(x, x), y), "share column names"),
          refuses(oc_fit(oc_blup(), named, rev(structure(y, names = rownames(named)))), "different orders"),
          oc_judge(y, cohort$label)$metric == "auc")

if (requireNamespace("survival", quietly = TRUE)) {
  times <- survival::Surv(cohort$time, cohort$event)
  stopifnot(near(coef(oc_fit(oc_cox(), x[, 1:3], times))[-1], coef(survival::coxph(times ~ x[, 1:3]))))
}

# Blocks, comparisons and transformers.
blocks <- list(x[, 1:100], x[, 101:200])
compared <- oc_compare(blocks, y, methods = list(mine = oc_each_block(oc_screen(keep = 3)) | oc_blup()), standard = "blup", folds = 3)
stopifnot(identical(compared$methods$name, c("mine", "blup")), compared$methods$features[1] == 6,
          near(predict(oc_fit(oc_standardize(), x), x), scale(x)))

# A model outlives its data, saveRDS and its file.
file <- tempfile()
model <- oc_fit(oc_svr(), x + 0, y)
expected <- predict(model, x)
invisible(gc())
saveRDS(model, file)
stopifnot(identical(predict(readRDS(file), x), expected))
oc_save_model(model, file)
stopifnot(identical(predict(oc_load_model(file), x), expected), refuses(coef(model), "not linear"))

if (.Platform$OS.type == "unix") {
  # Children fit on threads after the parent has, and send their models back.
  fit <- function(seed) oc_fit(oc_bayes_b(sweeps = 100, burn_in = 10), x, y, seed = seed, threads = 2)
  expected <- lapply(lapply(1:2, fit), predict, x)
  stopifnot(identical(lapply(parallel::mclapply(1:2, fit, mc.cores = 2), predict, x), expected))

  # An interrupt stops the workers, and R goes on.
  parent <- Sys.getpid()
  child <- parallel::mcparallel({Sys.sleep(0.5); tools::pskill(parent, tools::SIGINT)})
  outcome <- tryCatch(oc_fit(oc_bayes_b(sweeps = 1e6, chains = 4), unname(x[, rep(1:200, 20)]), y, threads = 2),
                      interrupt = function(condition) "interrupted")
  invisible(parallel::mccollect(child))
  stopifnot(identical(outcome, "interrupted"), identical(predict(fit(1), x), expected[[1]]))
}
