# lmrob on robustbase's classic tables, which it also writes out. Run in this folder: Rscript robust.R
library(robustbase)

models <- list(
  stackloss = list("stackloss", "stack.loss ~ Air.Flow + Water.Temp + Acid.Conc."),
  stars = list("starsCYG", "log.light ~ log.Te"),
  telephone = list("telef", "Calls ~ Year"),
  hbk = list("hbk", "Y ~ X1 + X2 + X3"),
  wood = list("wood", "y ~ x1 + x2 + x3 + x4 + x5"),
  coleman = list("coleman", "Y ~ salaryP + fatherWc + sstatus + teacherSc + motherLev"),
  salinity = list("salinity", "Y ~ X1 + X2 + X3"),
  aircraft = list("aircraft", "Y ~ X1 + X2 + X3 + X4"),
  delivery = list("delivery", "delTime ~ n.prod + distance"),
  phosphor = list("phosphor", "plant ~ inorg + organic"),
  regions = list("education", "Y ~ X1 + X2 + X3 + factor(Region)"),
  weighted = list("education", "Y ~ X2 + X3", "X1"),
  origin = list("delivery", "delTime ~ 0 + n.prod + distance")
)
# More starts and tighter tolerances than its defaults, so that the seed does not matter.
control <- lmrob.control(
  nResample = 5000, k.max = 5000, max.it = 5000, refine.tol = 1e-11, rel.tol = 1e-11,
  scale.tol = 1e-13, maxit.scale = 1000
)
answers <- lapply(models, function(model) {
  data(list = model[[1]])
  table <- get(model[[1]])
  write.csv(table, paste0("../robust/", model[[1]], ".csv"), row.names = FALSE)
  w <- if (length(model) > 2) table[[model[[3]]]]
  set.seed(1)
  fit <- do.call(lmrob, list(as.formula(model[[2]]), table, weights = w, control = control))
  list(
    table = model[[1]], formula = model[[2]], weights = if (length(model) > 2) model[[3]] else NA,
    estimate = unname(coef(fit)), std_error = unname(sqrt(diag(vcov(fit)))), scale = fit$scale,
    p_value = unname(coef(summary(fit))[, 4]), r_squared = summary(fit)$r.squared,
    adj_r_squared = summary(fit)$adj.r.squared, robustness_weights = unname(fit$rweights)
  )
})
jsonlite::write_json(answers, "robust.json", auto_unbox = TRUE, digits = 12)
