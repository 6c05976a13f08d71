# The CR2 covariance of clubSandwich::vcovCR, which is slow on large clusters; and the df of any linear functions.
cr2 <- function(fit, clusters, weights = 1, crossing = NULL) {
  q <- cbind(qr.Q(fit$qr), crossing)  # with any absorbed effects that cross the clusters
  v <- q * sqrt(weights)
  u <- q / sqrt(weights)
  e <- fit$residuals * sqrt((if (is.null(fit$weights)) 1 else fit$weights) / weights)
  s <- crossprod(v)
  parts <- lapply(split(seq_along(e), clusters), function(rows) {
    basis <- svd(cbind(v[rows, , drop = FALSE], u[rows, , drop = FALSE]), nv = 0)$u
    own_v <- crossprod(basis, v[rows, , drop = FALSE])
    own_u <- crossprod(basis, u[rows, , drop = FALSE])
    own_c <- own_v - own_u %*% s / 2
    b <- eigen(diag(ncol(basis)) - own_u %*% t(own_c) - own_c %*% t(own_u), symmetric = TRUE)
    roots <- (b$values > 1e-10 * max(b$values, 1)) / sqrt(pmax(b$values, 1e-10))
    z <- b$vectors %*% (roots * crossprod(b$vectors, t(backsolve(qr.R(fit$qr), t(own_v)))))
    list(score = e[rows] %*% basis %*% z, z = z, u = own_u, c = own_c)
  })
  each <- function(f) do.call(rbind, lapply(parts, f))
  df <- function(f) {
    a <- each(function(part) crossprod(part$z %*% f, part$u))
    b <- each(function(part) crossprod(part$z %*% f, part$c))
    inner <- 2 * rowSums(a * b)
    diagonal <- each(function(part) sum((part$z %*% f)^2)) - inner
    between <- 2 * sum(crossprod(a) * crossprod(b) + crossprod(a, b) * crossprod(b, a)) - sum(inner^2)
    max(sum(diagonal)^2 / (sum(diagonal^2) + max(between, 0)), 1, na.rm = TRUE)
  }
  list(covariance = crossprod(each(function(part) part$score)), df = function(functions) apply(functions, 1, df))
}
