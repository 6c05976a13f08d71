# R's ANOVA tables, hypothesis tests, pairwise comparisons and effects. From the project's root:
# Rscript tests/data/r/inference.R
suppressMessages({ library(car); library(sandwich); library(jsonlite) })

example <- function(name) read.csv(file.path("regress/examples", paste0(name, ".csv")))

# Unbalanced, with gaps, an aliased column and empty cells. tests/inference/r_grid.py does the same.
cars <- example("mtcars")
cars$hp[c(3, 17)] <- NA
cars$mpg[9] <- NA
cars <- transform(cars, cyls = paste0("c", cyl), gears = paste0("g", gear), shift = ifelse(am == 1, "manual", "auto"),
                  engine = ifelse(vs == 1, "line", "vee"), both = wt + 2 * drat, w = qsec / 10)
frames <- list(cars = cars, duncan = transform(example("duncan"), w = education / 50),
               savings = transform(example("savings"), w = 1 / pop75))
frames <- lapply(frames, function(f) transform(f, group = seq_len(nrow(f)) %% 13, time = (seq_len(nrow(f)) * 7) %% 53))

covariance <- function(fit, errors, used) switch(errors,
  classical = vcov(fit, complete = FALSE),
  cluster = vcovCL(fit, cluster = used$group, type = "HC1"),
  HAC = NeweyWest(fit, lag = 3, order.by = used$time, prewhite = FALSE, adjust = FALSE),
  vcovHC(fit, type = errors))

wald <- function(fit, L, rhs, v, df) {
  test <- linearHypothesis(fit, L, rhs, vcov. = v, singular.ok = TRUE)
  c(test$F[2], pf(test$F[2], nrow(L), df, lower.tail = FALSE))
}

t_table <- function(L, fit, v, df, rhs = 0) {
  estimate <- drop(L %*% na.omit(coef(fit)))
  se <- sqrt(diag(L %*% v %*% t(L)))
  t <- (estimate - rhs) / se
  unname(cbind(estimate, se, t, 2 * pt(-abs(t), df), estimate - qt(0.975, df) * se, estimate + qt(0.975, df) * se))
}

# The model's row at `at`, with other numbers at their means and other categories averaged.
typical <- function(fit, used, w, at, equally) {
  columns <- setdiff(all.vars(delete.response(terms(fit))), names(at))
  held <- lapply(used[columns], function(x) if (is.character(x)) sort(unique(x)) else weighted.mean(x, w))
  grid <- expand.grid(c(held, at), stringsAsFactors = FALSE)
  share <- rep(1, nrow(grid))
  for (name in columns) if (is.character(used[[name]]) && !equally) share <- share * tapply(w, used[[name]], sum)[grid[[name]]]
  terms <- delete.response(terms(fit))
  colSums(model.matrix(terms, model.frame(terms, grid, xlev = fit$xlevels)) * c(share)) / sum(share)
}

cases <- list()
add <- function(data, formula, category = NULL, number = NULL) for (weighted in c(FALSE, TRUE)) {
  frame <- frames[[data]]
  refit <- function(...) do.call(lm, list(as.formula(formula), frame, weights = if (weighted) frame$w, ...))
  fit <- refit()
  summed <- refit(contrasts = if (length(fit$xlevels)) lapply(fit$xlevels, function(levels) "contr.sum"))
  used <- frame[names(fitted(fit)), ]
  w <- if (weighted) used$w else rep(1, nrow(used))
  terms <- labels(terms(fit))
  aliased <- anyNA(coef(fit))
  plain <- function(table) unname(as.matrix(table)[match(c(terms, "Residuals"), rownames(table)), ])
  # With aliased columns car refits and forgets the contrasts, so there the same comparisons come from drop1.
  marginal <- if (!aliased) plain(Anova(summed, type = 3)) else
    rbind(unname(as.matrix(drop1(summed, terms, test = "F"))[-1, c(2, 1, 5, 6)]), c(deviance(fit), fit$df.residual, NA, NA))
  case <- list(data = data, formula = formula, weighted = weighted, category = category, number = number,
               anova = suppressMessages(list(plain(anova(fit)[c(2, 1, 4, 5)]), plain(Anova(fit, type = 2)), marginal)))
  if (!aliased) for (errors in c("classical", "HC0", "HC1", "HC2", "HC3", "cluster", "HAC")) {
    v <- covariance(fit, errors, used)
    df <- if (errors == "cluster") length(unique(used$group)) - 1 else fit$df.residual
    robust <- function(model, type) {
      table <- suppressMessages(Anova(model, type = type, vcov. = covariance(model, errors, used)))[terms, ]
      cbind(table$F, pf(table$F, table$Df, df, lower.tail = FALSE))
    }
    # Type I tests rows of the triangular factor.
    sequential <- t(sapply(seq_along(terms), function(i) wald(fit, qr.R(fit$qr)[fit$assign == i, , drop = FALSE], NULL, v, df)))
    k <- length(coef(fit))
    L <- matrix(0, 2, k)
    L[1, c(2, k)] <- c(1, -1)
    L[2, c(1, k - 1)] <- c(0.5, 3)
    found <- list(anova = list(sequential, robust(fit, 2), robust(summed, 3)),
                  functions = t_table(L, fit, v, df, c(0, 2)), joint = wald(fit, L, c(0, 2), v, df))
    if (!is.null(category)) {
      rows <- function(equally) t(sapply(fit$xlevels[[category]], function(l) typical(fit, used, w, setNames(list(l), category), equally)))
      pairs <- combn(length(fit$xlevels[[category]]), 2)
      found$pairwise <- t_table(rows(TRUE)[pairs[2, ], , drop = FALSE] - rows(TRUE)[pairs[1, ], , drop = FALSE], fit, v, df)
      found$holm <- I(p.adjust(found$pairwise[, 4], "holm"))
      found$levels <- t_table(rows(FALSE), fit, v, df)[, c(1, 5, 6)]
    }
    if (!is.null(number)) {
      ends <- t(sapply(range(used[[number]]), function(x) typical(fit, used, w, setNames(list(x), number), FALSE)))
      found$ends <- t_table(ends, fit, v, df)[, c(1, 5, 6)]
    }
    case$errors[[errors]] <- found
  }
  cases[[length(cases) + 1]] <<- case
}

add("duncan", "prestige ~ income + education + type", "type", "income")
add("duncan", "prestige ~ income * type + education", "type", "income")
add("duncan", "log(prestige) ~ type + type:log(income)", "type", "income")
add("duncan", "prestige ~ 0 + type + income + education", "type", "education")
# Near zero, or else R's sandwich of a three-way product keeps fewer than eight digits.
add("savings", "sr ~ I(pop15 - 35) * ddpi * log(dpi / 700)", NULL, "dpi")
add("savings", "sr ~ poly(pop15, 3) + ddpi + I(ddpi^2)", NULL, "ddpi")
add("savings", "sr ~ pop15 + pop15:ddpi + dpi", NULL, "pop15")
add("cars", "mpg ~ cyls * shift + hp", "cyls", "hp")
add("cars", "mpg ~ shift * engine + wt * shift", "shift", "wt")
add("cars", "mpg ~ poly(wt, 2, raw = TRUE) * shift + gears", "gears", "wt")
add("cars", "mpg ~ 0 + shift * engine + hp", "engine", "hp")
add("cars", "mpg ~ shift * engine * wt", "engine", "wt")
add("cars", "mpg ~ wt + drat + both + hp")
add("cars", "mpg ~ cyls * gears + wt")
add("cars", "mpg ~ cyls * engine + gears * shift")
add("cars", "mpg ~ am + shift * wt + cyl + cyls")
add("cars", "mpg ~ cyls:shift + wt")

p <- c(0.04, 0.001, NA, 0.03, 0.5, 0.03, 0.9, 0.012)
write_json(list(cases = cases, holm = list(p = p, adjusted = p.adjust(p, "holm"))), "tests/data/r/inference.json",
           auto_unbox = TRUE, digits = 12, na = "null", null = "null")
