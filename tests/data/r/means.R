# emmeans' answers for tests/inference/test_means.py. From the project's root: Rscript tests/data/r/means.R
library(emmeans)
cars <- transform(read.csv("regress/examples/mtcars.csv"), cyl = factor(cyl), am = factor(am))
fit <- lm(mpg ~ cyl * am + wt, cars)
set.seed(1)
answer <- function(x, ...) unname(as.matrix(Filter(is.numeric, as.data.frame(summary(x, infer = TRUE, ...)))))
answers <- lapply(list(overall = emmeans(fit, ~cyl), within = emmeans(fit, ~ cyl | am)), function(grid) list(
  means = answer(grid),
  tukey = answer(contrast(grid, "revpairwise"), adjust = "tukey"),
  dunnett = answer(contrast(grid, "trt.vs.ctrl"), adjust = "mvt")
))
jsonlite::write_json(answers, "tests/data/r/means.json", digits = NA)
