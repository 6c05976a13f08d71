# Writes frames.RData.
visits <- data.frame(
  n = c(1L, NA, 3L), x = c(0.5, NA, 2.25), dose = factor(c("low", "high", NA), c("low", "high")),
  note = c("é", NA, "b"), ok = c(TRUE, FALSE, TRUE), day = as.Date(c("2024-01-31", NA, "1969-12-31")),
  at = as.POSIXct("2024-01-31 12:00:01", tz = "UTC") + 0:2, stay = as.difftime(c(1, 26, NA), units = "hours"),
  row.names = c("Ann", "Bob", "Cy")
)
small <- tibble::tibble(x = c(1, 3, 5), y = c(2.5, 4.5, 7.5))
twice <- function(x) 2 * x
made <- data.frame(down = 5:1)
made$z <- scale(c(1, 1, 2, 3, 3))
save(small, visits, twice, made, file = "frames.RData", compress = "xz")
