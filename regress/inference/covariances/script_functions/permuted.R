# For an estimate that a few clusters carry: its spread, p-value and interval, had others been treated.
# Rows are matched by `keys`. `common` is the variance that a cluster's rows share, over each one's own.
permuted <- function(fit, roots, f, clusters, carriers, keys, common, confidence) {
  roots <- rep_len(roots, length(clusters))
  shares <- drop(qr.Q(fit$qr) %*% backsolve(qr.R(fit$qr), f, transpose = TRUE))
  e <- weighted.residuals(fit)
  keys <- numbered(keys)
  count <- length(carriers)
  patterns <- sapply(carriers, function(carrier) {
    sums <- rowsum(cbind(roots * shares, roots^2) * (clusters == carrier), keys)
    roots * ifelse(sums[, 2] > 0, sums[, 1] / sums[, 2], 0)[keys]
  })
  by_cluster <- function(x) rowsum(x, clusters)
  scores <- by_cluster(patterns * e)
  slopes <- by_cluster(patterns * shares) / sum(shares^2)
  sizes <- by_cluster(patterns^2)
  zero <- 1e-08 * sqrt(mean(e^2))
  totals <- drop(by_cluster(roots^2))
  others <- rowSums(abs(scores) > zero * sqrt(sizes)) == count & !seq_along(totals) %in% carriers
  own_level <- abs(drop(by_cluster(roots * e))) <= zero * sqrt(totals)
  sizes <- sizes - others * own_level * by_cluster(patterns * roots)^2 / totals
  pool <- c(carriers, which(others)[seq(1, sum(others), ceiling(sum(others) / floor(250000^(1 / count))))])
  assigned <- as.matrix(expand.grid(rep(list(seq_along(pool)), count)))
  assigned <- assigned[apply(assigned, 1, anyDuplicated) == 0, , drop = FALSE]
  real <- which(colSums(t(assigned) == seq_len(count)) == count)
  a <- b <- 0
  for (j in seq_len(count)) {
    size <- sizes[pool, j] / mean(sizes[pool, j])
    own <- size * (1 + common[j] * size)
    pull <- size / length(pool)
    sds <- sqrt((1 - 2 * pull) * own + pull^2 * sum(own))
    factors <- ifelse(size > 0, sds[j] / sds, 0)
    a <- a + unname(scores[pool, j] * factors)[assigned[, j]]
    b <- b + unname(slopes[pool, j] * factors)[assigned[, j]]
  }
  # Each assignment is as extreme as the real one between two departures from the null.
  ends <- cbind((a - a[real]) / (b[real] - b), -(a + a[real]) / (b[real] + b))
  always <- abs(b) >= (1 - 1e-9) * b[real]
  low <- sort(ifelse(always, -Inf, pmin(ends[, 1], ends[, 2])))
  high <- sort(ifelse(always, Inf, pmax(ends[, 1], ends[, 2])))
  estimate <- sum(f * coef(fit))
  rank <- floor((1 - confidence) * length(a) + 1e-9)
  limits <- estimate - c(high[length(a) - rank], low[rank + 1])
  spread <- sqrt(mean(a[rowSums(assigned > count) == count]^2)) / b[real]
  c(spread, mean(low <= estimate) - mean(high < estimate), ifelse(is.finite(limits), limits, NA))
}
