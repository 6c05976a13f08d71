# Logistic and Poisson fits by glm, sandwich, car and brglm2.
# Run from the project's root: Rscript tests/data/r/families.R
suppressMessages({ library(sandwich); library(car); library(brglm2); library(jsonlite) })
read <- function(name) read.csv(file.path("tests/data/families", paste0(name, ".csv")), stringsAsFactors = TRUE)
tight <- glm.control(1e-15, 200)

case <- function(data, formula, family, weights = NULL, cluster = NULL) {
  frame <- read(data)
  frame$w <- if (is.null(weights)) 1 else frame[[weights]]
  fit <- glm(as.formula(formula), family, frame, weights = w, control = tight)
  # glm keeps the weights of its last step but one, so start it again from the answer.
  fit <- update(fit, start = coef(fit))
  firth <- update(fit, method = "brglmFit", type = "AS_mean", control = list(epsilon = 1e-12, maxit = 1000))
  sums <- update(fit, start = NULL, contrasts = lapply(fit$contrasts, function(each) "contr.sum") |> (\(x) if (length(x)) x)())
  se <- function(covariance) unname(sqrt(diag(covariance)))
  link <- predict(fit, frame[1:5, ], se.fit = TRUE)
  errors <- lapply(c(HC0 = "HC0", HC1 = "HC1", HC2 = "HC2", HC3 = "HC3"), function(type) se(vcovHC(fit, type = type)))
  errors$likelihood <- se(vcov(fit))
  list(
    data = data, formula = formula, family = family, weights = weights, cluster = cluster,
    estimate = unname(coef(fit)), errors = errors, p_value = unname(coef(summary(fit))[, 4]),
    clustered = if (!is.null(cluster)) se(vcovCL(fit, cluster = frame[[cluster]], type = "HC1")),
    deviance = deviance(fit), null_deviance = fit$null.deviance, aic = AIC(fit), bic = BIC(fit),
    dispersion = sum(residuals(fit, "pearson")^2) / df.residual(fit),
    leverage = unname(hatvalues(fit))[1:20], cooks = unname(cooks.distance(fit))[1:20],
    type1 = anova(fit)$Deviance[-1], type2 = Anova(fit)[[1]], type2_p = Anova(fit)[[3]],
    type3 = Anova(sums, type = 3)[[1]],
    wald = Anova(fit, test.statistic = "Wald", vcov. = vcovHC(fit))$Chisq,
    link = unname(link$fit), link_se = unname(link$se.fit),
    firth = unname(coef(firth)), firth_se = se(vcov(firth))
  )
}

separated <- brglmFit(model.matrix(~ NV + PI + EH, read("endometrial")), read("endometrial")$HG,
                      family = binomial(), control = list(type = "AS_mean", epsilon = 1e-12, maxit = 1000))
class(separated) <- c("brglmFit", "glm", "lm")
limit <- glm(HG ~ PI + EH, binomial, read("endometrial"), subset = NV == 0, control = tight)

writeLines(toJSON(list(
  cases = list(
    case("birthwt", "low ~ age + lwt + factor(race) + smoke", "binomial"),
    case("birthwt", "low ~ log(lwt) + smoke * factor(race) + poly(age, 2)", "binomial"),
    case("birthwt", "ftv ~ age + I(age^2) + smoke", "poisson"),
    case("bacteria", "y ~ trt + week", "binomial", cluster = "ID"),
    case("menarche", "I(Menarche / Total) ~ Age", "binomial", weights = "Total"),
    case("warpbreaks", "breaks ~ wool * tension", "poisson"),
    case("insurance", "Claims ~ factor(District) + Age + offset(log(Holders))", "poisson"),
    case("epil", "y ~ log(base) * trt + age", "poisson", cluster = "subject"),
    case("epil", "y ~ trt + lbase", "poisson", weights = "period")
  ),
  endometrial = list(
    firth = unname(coef(separated)), firth_se = unname(coef(summary(separated))[, 2]),
    limit = unname(coef(limit)), limit_se = unname(coef(summary(update(limit, start = coef(limit))))[, 2])
  )
), digits = 13, auto_unbox = TRUE, null = "null"), "tests/data/r/families.json")
