# R's answers for the diagnostic plots. From the project's root: Rscript tests/data/r/plots.R
# From datasets it copies faithful (Azzalini and Bowman, 1990) and quakes (Harvard PRIM-H project).
suppressMessages({ library(car); library(jsonlite) })

example <- function(name) read.csv(file.path("regress", "examples", paste0(name, ".csv")))
# The spans are those that the smoother takes for so many rows.
curve <- function(x, y) {
  span <- min(1, 0.8 * (length(x) / 40)^-0.2)
  fit <- loess(y ~ x, span = span, degree = 1, surface = "direct")
  grid <- sort(unique(x))
  list(x = x, y = y, grid = grid, curve = unname(predict(fit, data.frame(x = grid))))
}
plots <- function(fit) list(
  fitted = unname(fitted(fit)), residual = unname(residuals(fit, type = "pearson")),
  standardized = unname(rstandard(fit)), leverage = unname(hatvalues(fit)), cooks = unname(cooks.distance(fit)),
  quantile = qqnorm(rstandard(fit), plot.it = FALSE)$x)

duncan <- example("duncan")
prestige <- lm(prestige ~ income + education, duncan)
outlier <- outlierTest(prestige)
write_json(list(
  loess = list(
    duncan = curve(unname(fitted(prestige)), unname(residuals(prestige))),
    faithful = curve(faithful$waiting, faithful$eruptions),
    quakes = curve(quakes$depth, quakes$mag)),
  plots = list(
    duncan = plots(prestige),
    weighted = plots(lm(prestige ~ income + type, duncan, weights = education)),
    ten_rows = plots(lm(prestige ~ income, duncan[1:10, ]))),
  outlier = list(row = as.integer(names(outlier$rstudent)), student = outlier$rstudent, p = outlier$bonf.p),
  without = unname(coef(summary(update(prestige, subset = -c(6, 16)))))
), "tests/data/r/plots.json", digits = 12, auto_unbox = TRUE)
