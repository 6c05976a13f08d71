# fixest's answers for tests/inference/test_absorbed_against_fixest.py.
# From the project's root: Rscript tests/data/r/absorbed.R
library(fixest)
set.seed(1)
# 80 workers over 6 years. Some change firm within their region, so the regions are not connected.
data <- expand.grid(year = 1:6, worker = 1:80)
data$region <- data$worker %% 3
moves <- cumsum(data$year == 1 | runif(480) < 0.2)
data$firm <- 10 * data$region + sample(8, 480, replace = TRUE)[moves]
ability <- rnorm(80)[data$worker]
data$x <- round(ability + rnorm(480), 3)
data$z <- round(rnorm(480), 3)
data$w <- sample(5, 480, replace = TRUE)
data$y <- round(ability + sin(data$firm) + data$year / 4 + data$x / 2 + (1 + abs(data$z)) * rnorm(480), 3)
data <- data[runif(480) < 0.85 & (data$worker > 2 | data$year == 1), ]

answer <- function(effects, errors, weighted) {
  weights <- if (weighted) data$w
  fit <- feols(as.formula(paste("y ~ x + z |", effects)), data, weights = weights, fixef.rm = "none", fixef.tol = 1e-10)
  # fixest counts df by connected sets only when asked. CR1 leaves nested effects out, and needs no asking.
  clustered <- !errors %in% c("iid", "hetero")
  kind <- if (clustered) as.formula(paste("~", errors)) else errors
  table <- coeftable(fit, vcov = kind, ssc = ssc(K.exact = !clustered))
  list(effects = effects, errors = errors, weighted = weighted, table = unname(unclass(table)[, 1:4]),
       r_squared = unname(r2(fit, c("r2", "wr2"))), predicted = predict(fit, transform(data[1:8, ], x = 2)))
}
cases <- expand.grid(
  effects = c("worker", "worker + year", "worker + firm", "worker + firm + year", "worker + region^year"),
  errors = c("iid", "hetero", "worker", "region", "worker + year"), weighted = c(FALSE, TRUE), stringsAsFactors = FALSE
)
answers <- unname(Map(answer, cases$effects, cases$errors, cases$weighted))
jsonlite::write_json(list(data = as.list(data), answers = answers), "tests/data/r/absorbed.json", digits = 12, auto_unbox = TRUE)
