"""For the exported scripts: what statsmodels and R's packages lack. Each mirrors its module in `core`."""

from regress.core.permutation import CANCELLED, MOST_ASSIGNMENTS

PYTHON_CR2 = '''def cr2(fit, clusters, weights):
    """The CR2 covariance, as in R's clubSandwich; and a function for the df of any linear functions."""
    roots = np.sqrt(np.asarray(weights) * np.ones(len(clusters)))
    q, r = np.linalg.qr(fit.model.wexog)
    v, u, residuals = q * roots[:, None], q / roots[:, None], np.asarray(fit.wresid) / roots
    s, scores, parts = v.T @ v, [], []
    for rows in pd.Series(clusters).groupby(clusters).indices.values():
        basis = np.linalg.qr(np.hstack([v[rows], u[rows]]))[0]
        own_v, own_u = basis.T @ v[rows], basis.T @ u[rows]
        values, axes = np.linalg.eigh(np.eye(len(own_v)) - own_u @ own_v.T - own_v @ own_u.T + own_u @ s @ own_u.T)
        kept = values > 1e-10 * max(values[-1], 1)
        z = axes[:, kept] / np.sqrt(values[kept]) @ axes[:, kept].T @ np.linalg.solve(r, own_v.T).T
        scores.append(residuals[rows] @ basis @ z)
        parts.append((z, own_u, own_v - own_u @ s / 2))

    def df(function):
        a, c = (np.array([part[0] @ function @ part[side] for part in parts]) for side in (1, 2))
        inner = 2 * (a * c).sum(axis=1)
        diagonal = np.array([np.square(part[0] @ function).sum() for part in parts]) - inner
        between = 2 * np.sum((a.T @ a) * (c.T @ c) + (a.T @ c) * (c.T @ a)) - inner @ inner
        return np.fmax(diagonal.sum() ** 2 / (diagonal @ diagonal + max(between, 0)), 1)

    return np.array(scores).T @ np.array(scores), lambda functions: np.array([df(each) for each in functions])
'''

PYTHON_PERMUTATION = f'''def permuted(fit, function, clusters, carriers, keys, common, confidence):
    """For an estimate that a few clusters carry: its spread, p-value and interval, had others been treated.

    Rows are matched by `keys`. `common` is the variance that a cluster's rows share, over each one's own.
    """
    roots = np.sqrt(np.asarray(fit.model.weights) * np.ones(len(clusters)))
    shares, residuals, count = function @ fit.model.pinv_wexog, np.asarray(fit.wresid), len(carriers)
    keys, patterns = pd.factorize(np.asarray(keys))[0] + 1, []
    for rows in (clusters == carrier for carrier in carriers):
        sums, totals = (np.bincount(keys, each * rows) for each in (roots * shares, roots**2))
        patterns.append(roots * (sums / np.where(totals > 0, totals, 1))[keys])
    scores, slopes, levels, sizes = (
        np.array([np.bincount(clusters, pattern * (pattern if each is None else each)) for pattern in patterns])
        for each in (residuals, shares / (shares @ shares), roots, None)
    )
    zero, totals = {CANCELLED} * np.sqrt(np.mean(residuals**2)), np.bincount(clusters, roots**2)
    others = (np.abs(scores) > zero * np.sqrt(sizes)).all(axis=0) & ~np.isin(range(len(totals)), carriers)
    sizes -= others * (np.abs(np.bincount(clusters, roots * residuals)) <= zero * np.sqrt(totals)) * levels**2 / totals
    pool = [*carriers, *np.flatnonzero(others)[:: -(-others.sum() // int({MOST_ASSIGNMENTS} ** (1 / count)))]]
    sizes = sizes[:, pool] / sizes[:, pool].mean(axis=1, keepdims=True)
    own, pull = sizes * (1 + np.c_[common] * sizes), sizes / len(pool)
    sds = np.sqrt((1 - 2 * pull) * own + pull**2 * own.sum(axis=1, keepdims=True))
    factors = np.divide(np.c_[sds.diagonal()], sds, out=np.zeros_like(sds), where=sizes > 0)
    assigned = np.array(list(itertools.permutations(range(len(pool)), count))).T  # the real one is first
    a, b = (np.take_along_axis(each[:, pool] * factors, assigned, 1).sum(axis=0) for each in (scores, slopes))
    with np.errstate(all="ignore"):  # each is as extreme as the real one between two departures from the null
        low, high = np.sort([(a - a[0]) / (b[0] - b), -(a + a[0]) / (b[0] + b)], axis=0)
    always = np.abs(b) >= (1 - 1e-9) * b[0]
    low[always], high[always] = -np.inf, np.inf
    estimate, rank = function @ np.asarray(fit.params), int((1 - confidence) * len(a) + 1e-9)
    limits = estimate - np.array([np.sort(high)[-1 - rank], np.sort(low)[rank]])
    spread = np.sqrt(np.mean(a[(assigned >= count).all(axis=0)] ** 2)) / b[0]
    return spread, np.mean((low <= estimate) & (estimate <= high)), *np.where(np.isfinite(limits), limits, np.nan)
'''

R_PERMUTATION = f"""# For an estimate that a few clusters carry: its spread, p-value and interval, had others been treated.
# Rows are matched by `keys`. `common` is the variance that a cluster's rows share, over each one's own.
permuted <- function(fit, f, clusters, carriers, keys, common, confidence) {{
  roots <- sqrt(if (is.null(fit$weights)) rep(1, length(clusters)) else fit$weights)
  shares <- drop(qr.Q(fit$qr) %*% backsolve(qr.R(fit$qr), f, transpose = TRUE))
  e <- roots * fit$residuals
  keys <- numbered(keys)
  count <- length(carriers)
  patterns <- sapply(carriers, function(carrier) {{
    sums <- rowsum(cbind(roots * shares, roots^2) * (clusters == carrier), keys)
    roots * ifelse(sums[, 2] > 0, sums[, 1] / sums[, 2], 0)[keys]
  }})
  by_cluster <- function(x) rowsum(x, clusters)
  scores <- by_cluster(patterns * e)
  slopes <- by_cluster(patterns * shares) / sum(shares^2)
  sizes <- by_cluster(patterns^2)
  zero <- {CANCELLED} * sqrt(mean(e^2))
  totals <- drop(by_cluster(roots^2))
  others <- rowSums(abs(scores) > zero * sqrt(sizes)) == count & !seq_along(totals) %in% carriers
  own_level <- abs(drop(by_cluster(roots * e))) <= zero * sqrt(totals)
  sizes <- sizes - others * own_level * by_cluster(patterns * roots)^2 / totals
  pool <- c(carriers, which(others)[seq(1, sum(others), ceiling(sum(others) / floor({MOST_ASSIGNMENTS}^(1 / count))))])
  assigned <- as.matrix(expand.grid(rep(list(seq_along(pool)), count)))
  assigned <- assigned[apply(assigned, 1, anyDuplicated) == 0, , drop = FALSE]
  real <- which(colSums(t(assigned) == seq_len(count)) == count)
  a <- b <- 0
  for (j in seq_len(count)) {{
    size <- sizes[pool, j] / mean(sizes[pool, j])
    own <- size * (1 + common[j] * size)
    pull <- size / length(pool)
    sds <- sqrt((1 - 2 * pull) * own + pull^2 * sum(own))
    factors <- ifelse(size > 0, sds[j] / sds, 0)
    a <- a + unname(scores[pool, j] * factors)[assigned[, j]]
    b <- b + unname(slopes[pool, j] * factors)[assigned[, j]]
  }}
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
}}
"""
