# R's deletion diagnostics, added-variable and component-plus-residual plots, and Belsley's table.
# From the project's root: Rscript tests/data/r/deeper.R
suppressMessages({ library(car); library(jsonlite) })
pdf(NULL)

case <- function(example, formula, weights = NULL, components = TRUE) {
  frame <- read.csv(sprintf("regress/examples/%s.csv", example), stringsAsFactors = TRUE)
  fit <- do.call(lm, list(as.formula(formula), frame, weights = if (!is.null(weights)) frame[[weights]]))
  X <- model.matrix(fit) * sqrt(if (is.null(weights)) 1 else frame[[weights]])
  belsley <- svd(scale(X, center = FALSE, scale = sqrt(colSums(X^2))))
  list(
    example = unbox(example), formula = unbox(formula), weights = unbox(weights),
    dfbetas = unname(dfbetas(fit)), dffits = unname(dffits(fit)), covratio = unname(covratio(fit)),
    added = unname(lapply(colnames(X), function(name) unname(avPlot(fit, name, id = FALSE)))),
    # What crPlots draws: it returns nothing itself.
    partial = if (components) unname(residuals(fit, "partial")[, , drop = FALSE]),
    condition_indices = belsley$d[1] / belsley$d,
    proportions = prop.table(t(belsley$v^2) / belsley$d^2, 2)
  )
}
write_json(list(
  duncan = case("duncan", "prestige ~ income + education + type"),
  weighted = case("mtcars", "mpg ~ log(hp) + poly(wt, 2) + factor(cyl)", "gear"),
  interaction = case("mtcars", "mpg ~ wt * hp + qsec", components = FALSE),
  longley = case("longley", "Employed ~ ."),
  no_intercept = case("trees", "volume ~ 0 + diameter + height", components = FALSE)
), "tests/data/r/deeper.json", digits = I(13), null = "null")
