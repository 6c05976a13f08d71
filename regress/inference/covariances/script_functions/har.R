# The covariance from the scores' slowest cosines, after prewhitening by this spectrum; and its df.
har <- function(fit, periods, rho, power, noise, waves) {
  q <- qr.Q(fit$qr)
  e <- fit$residuals * sqrt(if (is.null(fit$weights)) 1 else fit$weights)
  count <- max(periods)
  turns <- exp(-1i * pi * (1:count - 1) / (2 * count)) * sqrt(c(1, rep(2, count - 1)) / count)
  padded <- function(x) mvfft(rbind(x, 0 * x))[1:count, , drop = FALSE]
  dct <- function(x) Re(padded(x) * turns)
  idct <- function(x) Re(padded(x * turns))
  columns <- rowsum(q, periods) / sqrt(tabulate(periods))
  shared <- rowsum(e, periods) / sqrt(tabulate(periods))
  shape <- (1 + rho^2 - 2 * rho * cos(pi / count * pmin(pmax(1:count - 1, 0.5), waves)))^-power
  sizes <- sqrt(shape / shape[2] + noise)
  moved <- idct(dct(columns) * sizes) * drop(idct(dct(shared) / sizes))
  terms <- max(floor(0.4 * count^(2 / 3)), 2)
  slowest <- dct(rowsum(q * e, periods) - columns * drop(shared) + moved)[1 + 1:terms, , drop = FALSE]
  sums <- backsolve(qr.R(fit$qr), t(slowest))
  list(covariance = tcrossprod(sums) * count / terms * length(e) / df.residual(fit), terms = terms)
}
