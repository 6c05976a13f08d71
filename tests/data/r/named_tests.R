# R's named tests and Box-Cox profiles. From the project's root: Rscript tests/data/r/named_tests.R
# The data go into the JSON too: Prestige from carData (Canada, 1971 census; Fox and Weisberg), and airquality
# (New York, 1973; Chambers and others, 1983), trees and longley from datasets.
suppressMessages({ library(lmtest); library(car); library(MASS); library(jsonlite) })

numbered <- function(frame) {
  rownames(frame) <- NULL
  n <- nrow(frame)
  transform(frame, w = 1 + seq_len(n) %% 5, time = seq_len(n), shuffled = (seq_len(n) * 37) %% 211)
}
data <- lapply(list(
  prestige = na.omit(carData::Prestige[c("prestige", "education", "income", "type")]),
  air = airquality, trees = trees, longley = longley, few = trees[c(1, 6, 11, 17, 22, 26, 31), ],
  five = trees[c(2, 9, 17, 24, 31), ]), numbered)

result <- function(test) list(statistic = unname(test$statistic), df = I(as.numeric(test$parameter)), p = test$p.value)

case <- function(name, formula, order = "time", weighted = FALSE) {
  frame <- data[[name]]
  fit <- do.call(lm, list(as.formula(formula), frame, weights = if (weighted) frame$w, y = TRUE))
  used <- frame[names(fitted(fit)), ]
  root <- if (weighted) sqrt(used$w) else 1
  X <- model.matrix(fit); y <- fit$y; f <- fitted(fit); by <- used[[order]]
  # lmtest ignores or refuses weights, so a weighted fit is tested as sqrt(w) y on sqrt(w) X.
  WX <- root * X; wy <- root * y
  Z <- X[, colnames(X) != "(Intercept)", drop = FALSE]
  added <- anova(lm(wy ~ 0 + WX), lm(wy ~ 0 + WX + I(root * f^2) + I(root * f^3)))
  outlier <- outlierTest(fit, cutoff = Inf, n.max = 1)
  plain <- !weighted && attr(terms(fit), "intercept") == 1
  tests <- list(
    RESET = if (weighted) list(statistic = added$F[2], df = c(2, added$Res.Df[2]), p = added$`Pr(>F)`[2])
            else result(resettest(fit)),
    `Breusch-Pagan (Koenker)` = result(if (plain) bptest(fit) else bptest(wy ~ 0 + WX, ~ Z, data = used)),
    `Shapiro-Wilk` = result(shapiro.test(weighted.residuals(fit))),
    `Durbin-Watson` = result(dwtest(wy ~ 0 + WX, order.by = by, iterations = 200)),
    `Breusch-Godfrey` = result(bgtest(wy ~ 0 + WX, order.by = by)),
    `Bonferroni outlier test` = list(statistic = unname(outlier$rstudent), df = I(fit$df.residual - 1),
                                     p = min(unname(outlier$bonf.p), 1, na.rm = TRUE)))
  answer <- list(data = name, formula = formula, order = order, weighted = weighted, tests = tests)
  if (attr(terms(fit), "intercept") == 1 && is.name(formula(fit)[[2]])) {
    power <- powerTransform(fit)
    answer$box_cox <- list(best = unname(power$lambda), log_likelihood = as.numeric(logLik(fit)))
    if (!weighted) {
      profile <- boxcox(fit, lambda = seq(-2, 2, 0.001), plotit = FALSE)
      answer$box_cox$interval <- range(profile$x[profile$y >= max(profile$y) - qchisq(0.95, 1) / 2])
    }
  }
  answer
}

cases <- list(
  case("trees", "Volume ~ Girth + Height"),
  case("trees", "log(Volume) ~ log(Girth) + log(Height)", order = "shuffled"),
  case("trees", "Volume ~ 0 + Girth + Height"),
  case("trees", "Volume ~ Girth + Height", weighted = TRUE),
  case("few", "Volume ~ Girth"),
  case("five", "Volume ~ Girth"),
  case("longley", "Employed ~ GNP + Unemployed + Armed.Forces", order = "Year"),
  case("prestige", "prestige ~ education * type + log(income)"),
  case("air", "Ozone ~ Solar.R + Wind + Temp"),
  case("air", "Temp ~ Wind + factor(Month)", order = "shuffled"),
  case("air", "Ozone ~ Wind + Temp", weighted = TRUE))
write_json(list(data = data, cases = cases), "tests/data/r/named_tests.json",
           digits = NA, auto_unbox = TRUE, dataframe = "columns", na = "null")
