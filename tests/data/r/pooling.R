# Rubin's rules on Barnard and Rubin's df, by mice. Run in this folder: Rscript pooling.R
estimates <- c(1.92, 2.31, 2.07, 1.66, 2.48)
variances <- c(0.21, 0.18, 0.25, 0.2, 0.23)
cases <- lapply(c(12, 400), function(df) {
  pooled <- mice::pool.scalar(estimates, variances, n = df + 1, k = 1)
  error <- sqrt(pooled$t)
  t <- pooled$qbar / error
  margin <- qt(0.95, pooled$df) * error
  list(df = df, row = c(pooled$qbar, error, t, 2 * pt(-abs(t), pooled$df), pooled$qbar + c(-1, 1) * margin))
})
answers <- list(estimates = estimates, variances = variances, cases = cases)
jsonlite::write_json(answers, "pooling.json", digits = NA, auto_unbox = TRUE)
