# clubSandwich's answers for tests/inference/test_clusters_against_r.py.
# From the project's root: Rscript tests/data/r/clusters.R
suppressMessages(library(clubSandwich))
set.seed(2)
# 24 firms in 12 regions. Some have one row and some have 60; five are treated from year 4.
data <- data.frame(firm = rep(1:24, c(1, 1, 2, 60, 45, sample(4:14, 19, replace = TRUE))))
n <- nrow(data)
data$region <- (data$firm - 1) %/% 2
data$year <- sample(6, n, replace = TRUE)
data$kind <- sample(c("a", "b", "c"), n, replace = TRUE)
data$treated <- (data$firm %in% 8:12) * (data$year > 3)
data$x <- round(rnorm(24)[data$firm] + rnorm(6)[data$year] + rnorm(n), 3)
data$w <- sample(5, n, replace = TRUE)
data$y <- round(rnorm(24)[data$firm] + data$x * rnorm(6)[data$year] + (1 + abs(data$x)) * rnorm(n), 3)
data <- data[sample(n), ]
data$cell <- paste(data$firm, data$year)
data$part <- paste(data$region, data$kind)

answer <- function(effects, cluster, weighted) {
  weights <- if (weighted) data$w
  fit <- lm(as.formula(paste("y ~ x + treated + kind", effects)), data, weights = weights)
  covariance <- vcovCR(fit, data[[cluster]], type = "CR2")
  table <- coef_test(fit, covariance, coefs = 2:5)
  joint <- function(constraints) unlist(Wald_test(fit, constraints, covariance)[c("Fstat", "df_denom", "p_val")])
  contrast <- function(f) matrix(c(f, numeric(length(coef(fit)) - length(f))), 1)
  list(
    effects = effects, cluster = cluster, weighted = weighted,
    std_error = table$SE, df = table$df_Satt, p_value = table$p_Satt,
    kind = joint(constrain_zero(4:5)), all = joint(constrain_zero(2:5)),
    b_less_c = joint(contrast(c(0, 0, 0, 1, -1))), mean = joint(contrast(c(1, 2, 1, 1))),
    mean_error = sqrt(drop(contrast(c(1, 2, 1, 1)) %*% covariance %*% t(contrast(c(1, 2, 1, 1)))))
  )
}
cases <- expand.grid(
  effects = c("", "+ factor(year)", "+ factor(firm)", "+ factor(firm) + factor(year)"),
  cluster = c("firm", "region", "part"), weighted = c(FALSE, TRUE), stringsAsFactors = FALSE
)
fit <- lm(y ~ x + treated + kind, data)
by <- function(name) vcovCR(fit, data[[name]], type = "CR2")
repeated <- lm(y ~ x + treated + kind, data[rep(seq_len(n), data$w), ])
jsonlite::write_json(
  list(
    data = data[c("firm", "region", "year", "kind", "treated", "x", "w", "y")],
    cases = unname(do.call(Map, c(list(answer), cases))),
    two_ways = list(
      variance = unname(diag(by("firm") + by("year") - by("cell"))),
      df = pmin(coef_test(fit, by("firm"))$df_Satt, coef_test(fit, by("year"))$df_Satt)
    ),
    sampling = unname(sqrt(diag(sandwich::vcovHC(lm(y ~ x + treated + kind, data, weights = w), "HC3")))),
    frequency = unname(coef(summary(repeated)))
  ),
  "tests/data/r/clusters.json", digits = NA, auto_unbox = TRUE, dataframe = "columns"
)
