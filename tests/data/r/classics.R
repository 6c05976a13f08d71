# Classic data sets with a known diagnosis, from R's datasets, MASS and carData, and R's figures for them.
# stackloss: Brownlee (1965). forbes: Forbes (1857). whiteside: Derek Whiteside, in Hand et al. (1993).
# Hartnagel: Fox and Hartnagel (1979). warpbreaks: Tippett (1950).
# From the project's root: Rscript tests/data/r/classics.R
library(MASS)
library(carData)

answers <- list(
  data = list(
    stackloss = stackloss, forbes = forbes, whiteside = whiteside, warpbreaks = warpbreaks,
    Hartnagel = Hartnagel[c("year", "fconvict", "tfr", "partic", "degrees", "mconvict")]
  ),
  stackloss_without = as.list(coef(lm(stack.loss ~ ., stackloss[-c(1, 3, 4, 21), ]))),
  forbes_outlier = names(car::outlierTest(lm(log(pres) ~ bp, forbes))$p)
)
jsonlite::write_json(answers, "tests/data/r/classics.json",
                     dataframe = "columns", digits = NA, auto_unbox = TRUE, rownames = FALSE)
