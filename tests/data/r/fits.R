# R's answers for whole fits. From the project's root: Rscript tests/data/r/fits.R
suppressMessages({ library(car); library(sandwich); library(lmtest); library(jsonlite) })

example <- function(name) read.csv(file.path("regress/examples", paste0(name, ".csv")))

# The cars again, with gaps, an aliased column, categories, weights and an order. test_agreement_with_r.py does the same.
cars <- example("mtcars")
cars$hp[c(3, 17)] <- NA
cars$mpg[9] <- NA
cars$gears <- paste0("g", cars$gear)
cars$manual <- cars$am == 1
cars$both <- cars$wt + 2 * cars$drat
cars$w <- cars$qsec / 10

cases <- list()
add <- function(data, formula, weights = NULL) {
  frame <- if (data == "cars") cars else example(data)
  fit <- do.call(lm, list(as.formula(formula), frame, weights = if (!is.null(weights)) frame[[weights]]))
  s <- summary(fit)
  case <- list(
    data = data, formula = formula, weights = weights, aliased = I(unname(is.na(coef(fit)))),
    coefficients = unname(cbind(coef(s), confint(fit)[!is.na(coef(fit)), , drop = FALSE])),
    statistics = list(
      n = nobs(fit), rank = fit$rank, df_residual = fit$df.residual, sigma = s$sigma, rss = deviance(fit),
      r_squared = s$r.squared, adj_r_squared = s$adj.r.squared, f = unname(s$fstatistic[1]),
      log_likelihood = as.numeric(logLik(fit)), aic = AIC(fit), bic = BIC(fit)),
    rows = as.integer(names(fitted(fit))),
    observations = unname(cbind(fitted(fit), resid(fit), hatvalues(fit), rstandard(fit), rstudent(fit),
                                cooks.distance(fit), dffits(fit))))
  if (length(labels(terms(fit))) > 1 && !anyNA(coef(fit))) {
    inflation <- suppressWarnings(suppressMessages(vif(fit)))
    case$vif <- unname(if (is.matrix(inflation)) inflation else cbind(inflation, 1, sqrt(inflation)))
  }
  if (data == "cars") {
    used <- frame[case$rows, ]
    robust <- function(v, df = fit$df.residual) {
      kept <- names(which(!is.na(coef(fit))))
      slopes <- setdiff(kept, "(Intercept)")
      b <- coef(fit)[slopes]
      f <- if (rcond(cov2cor(v[slopes, slopes])) > 1e-13) drop(b %*% solve(v[slopes, slopes], b, tol = 0)) / length(slopes) else NA
      list(table = unname(coeftest(fit, v, df = df)[kept, , drop = FALSE]), f = f)
    }
    for (type in c("HC0", "HC1", "HC2", "HC3")) case$errors[[type]] <- robust(vcovHC(fit, type = type))
    case$errors$HAC <- robust(NeweyWest(fit, lag = 3, order.by = used$qsec, prewhite = FALSE, adjust = FALSE))
    case$errors$cluster <- robust(vcovCL(fit, cluster = used$carb, type = "HC1"), length(unique(used$carb)) - 1)
  }
  cases[[length(cases) + 1]] <<- case
}

add("duncan", "prestige ~ income + education")
add("duncan", "prestige ~ income * type + education")
add("cement", "heat ~ .")
add("longley", "Employed ~ .")
add("savings", "sr ~ pop15 + pop75 + dpi + ddpi")
add("savings", "sr ~ (pop15 + pop75 + ddpi)^2 - pop15:ddpi")
add("trees", "volume ~ diameter + height")
add("trees", "log(volume) ~ log(diameter) + sqrt(height) + I(diameter^2 * height / 1000)")
add("mammals", "brain ~ body")
add("mammals", "log10(brain) ~ poly(log1p(body), 3)")
add("mtcars", "mpg ~ wt + hp")
add("mtcars", "1/mpg ~ wt + I(wt^2) + exp(-drat) + abs(qsec - 18)")
add("anscombe", "y2 ~ x2")
for (formula in c(
  "mpg ~ wt + hp", "mpg ~ wt * gears + hp", "mpg ~ factor(cyl) * manual", "log(mpg) ~ poly(wt, 2) + log(hp)",
  "mpg ~ poly(hp, 3, raw=TRUE) + gears", "mpg ~ wt + drat + both + hp", "mpg ~ 0 + gears + wt", "mpg ~ 0 + wt + hp",
  "mpg ~ gears + gears:wt", "mpg ~ hp + wt:drat"
)) for (weights in list(NULL, "w")) add("cars", formula, weights)

writeLines(paste0("[\n", paste(sapply(cases, toJSON, auto_unbox = TRUE, digits = I(12), null = "null", na = "null"),
                               collapse = ",\n"), "\n]"), "tests/data/r/fits.json")
