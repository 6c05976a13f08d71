# R's answers for prediction, comparison and search. From the project's root: Rscript tests/data/r/choice.R
# The data go into the JSON too: Prestige from carData (Canada, 1971 census; Fox and Weisberg), airquality
# from datasets (New York, 1973; Chambers and others, 1983) and UScrime from MASS (Ehrlich, 1973).
suppressMessages({ library(sandwich); library(lmtest); library(leaps); library(jsonlite) })

prestige <- carData::Prestige[c("prestige", "education", "income", "women", "type")]
rownames(prestige) <- NULL
prestige$both <- prestige$education + 2 * prestige$women
prestige$w <- 1 + seq_len(102) %% 5
prestige$group <- seq_len(102) %% 17
prestige$time <- seq_len(102)
air <- transform(airquality, w = Temp / 10, group = Day %% 12, time = seq_len(153))
data <- list(prestige = prestige, air = air, crime = MASS::UScrime)

model <- function(frame, formula, weighted) {
  do.call(lm, list(as.formula(formula), frame, weights = if (weighted) frame$w))
}
covariance <- function(fit, frame, errors) switch(errors,
  classical = vcov(fit, complete = FALSE),
  cluster = vcovCL(fit, cluster = frame[names(fitted(fit)), "group"], type = "HC1"),
  HAC = NeweyWest(fit, lag = 3, prewhite = FALSE),
  vcovHC(fit, type = errors))
degrees <- function(fit, frame, errors) {
  if (errors == "cluster") length(unique(frame[names(fitted(fit)), "group"])) - 1 else fit$df.residual
}
grid <- function(data, formulas) expand.grid(
  data = data, formula = formulas, weighted = c(FALSE, TRUE),
  errors = c("classical", "HC0", "HC3", "cluster", "HAC"), stringsAsFactors = FALSE)
each <- function(cases, answer) lapply(seq_len(nrow(cases)), function(i) {
  c(as.list(cases[i, ]), do.call(answer, as.list(cases[i, ])))
})

# Every seventeenth row is held out and predicted.
predictions <- each(
  rbind(grid("prestige", c("prestige ~ education + log(income) * type", "prestige ~ poly(education, 3) + women",
                           "prestige ~ education + women + both + type", "prestige ~ 0 + type + type:income")),
        grid("air", c("log(Ozone) ~ Solar.R + Wind + I(Wind^2) + factor(Month)", "Ozone ~ Wind * Temp"))),
  function(data, formula, weighted, errors) {
    frame <- .GlobalEnv$data[[data]]
    new <- frame[frame$time %% 17 == 0, ]
    fit <- model(frame[frame$time %% 17 != 0, ], formula, weighted)
    weights <- if (weighted) new$w else 1
    if (errors == "classical") {
      interval <- function(kind) suppressWarnings(predict(fit, new, interval = kind, level = 0.9, weights = weights))
      return(list(values = unname(cbind(interval("confidence"), interval("prediction")[, -1]))))
    }
    right <- delete.response(terms(fit))
    x <- model.matrix(right, model.frame(right, new, na.action = na.pass, xlev = fit$xlevels))[, !is.na(coef(fit))]
    mean <- drop(x %*% na.omit(coef(fit)))
    variance <- rowSums(x %*% covariance(fit, frame, errors) * x)
    margins <- qt(0.95, degrees(fit, frame, errors)) * sqrt(cbind(variance, variance + sigma(fit)^2 / weights))
    list(values = unname(mean + cbind(0, -margins[, 1], margins[, 1], -margins[, 2], margins[, 2])))
  })

# Each model is compared with a larger one, on the rows that the larger can use.
larger <- list(
  "prestige ~ education" = "prestige ~ education * type + log(income)",
  "prestige ~ education + women + both" = "prestige ~ education + women + both + income + type",
  "log(Ozone) ~ Wind" = "log(Ozone) ~ Wind + Solar.R + factor(Month)")
comparisons <- each(
  rbind(grid("prestige", names(larger)[1:2]), grid("air", names(larger)[3])),
  function(data, formula, weighted, errors) {
    frame <- .GlobalEnv$data[[data]]
    big <- model(frame, larger[[formula]], weighted)
    small <- model(frame[names(fitted(big)), ], formula, weighted)
    table <- anova(small, big)
    extra <- setdiff(names(na.omit(coef(big))), names(coef(small)))
    f <- if (errors == "classical") table$F[2] else
      drop(coef(big)[extra] %*% solve(covariance(big, frame, errors)[extra, extra], coef(big)[extra])) / length(extra)
    loo <- function(fit) sqrt(sum(rstandard(fit, type = "predictive")^2) / if (weighted) sum(weights(fit)) else nobs(fit))
    list(larger = larger[[formula]], n = nobs(big), df = table$Df[2], sum_sq = table$"Sum of Sq"[2], f = f,
         p_value = pf(f, table$Df[2], degrees(big, frame, errors), lower.tail = FALSE),
         aic = AIC(small, big)$AIC, bic = BIC(small, big)$BIC, loo_rmse = c(loo(small), loo(big)),
         adj_r_squared = c(summary(small)$adj.r.squared, summary(big)$adj.r.squared))
  })

subsets <- each(
  data.frame(data = c("crime", "air", "air", "prestige"), weighted = c(FALSE, FALSE, TRUE, TRUE),
             formula = c("y ~ .", rep("log(Ozone) ~ Solar.R + Wind + I(Wind^2) + Temp + Month + Day", 2),
                         "prestige ~ education + income + log(income) + women + time")),
  function(data, formula, weighted) {
    frame <- .GlobalEnv$data[[data]]
    frame <- frame[names(fitted(model(frame, formula, weighted))), ]
    full <- model(frame, formula, weighted)
    x <- model.matrix(full)[, -1]
    found <- summary(regsubsets(x, full$model[[1]], weights = if (weighted) frame$w else rep(1, nrow(x)), nvmax = 30))
    chosen <- lapply(seq_along(found$rss), function(size) names(which(found$which[size, -1])))
    refits <- lapply(chosen, function(terms) model(frame, paste(deparse(formula(full)[[2]]), "~", paste(terms, collapse = "+")), weighted))
    list(terms = lapply(chosen, I), rss = found$rss, adj_r_squared = found$adjr2, cp = found$cp,
         aic = sapply(refits, AIC), bic = sapply(refits, BIC),
         step_aic = AIC(step(full, trace = 0)), step_bic = BIC(step(full, trace = 0, k = log(nrow(x)))))
  })

write_json(list(data = lapply(data, as.list), predictions = predictions, comparisons = comparisons, subsets = subsets),
           "tests/data/r/choice.json", auto_unbox = TRUE, digits = NA, na = "null")
