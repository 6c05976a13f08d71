# R's answers for tests/design/test_terms.py. From the project's root: Rscript tests/data/r/terms.R
cars <- read.csv("regress/examples/mtcars.csv")
fit <- lm(mpg ~ splines::ns(hp, 4) + I(wt > 3) + scale(qsec) + offset(log2(disp)), cars)
new <- data.frame(hp = c(20, 150, 500), wt = c(2, 3.5, 4), qsec = c(15, 18, 30), disp = c(100, 200, 300))
answers <- list(coefficients = unname(coef(fit)), errors = unname(sqrt(diag(vcov(fit)))), predicted = unname(predict(fit, new)))
jsonlite::write_json(answers, "tests/data/r/terms.json", digits = NA)
