"""Every threshold that a check holds its measurements against. docs/findings.md tells users the same.

σ is the residual SD. Constants that only steer a search stand beside that search.
"""

# Is it there? The chance that each test speaks up on sound data. Within a test, Bonferroni shares it out.
ALPHA_LINEARITY = 0.012
ALPHA_EQUAL_SLOPES = 0.0125  # only where the focus is a category
ALPHA_VARIANCE = 0.010
ALPHA_OUTLIERS = 0.008
ALPHA_HIGH_LEVERAGE = 0.008
ALPHA_TIGHT_GROUP = 0.003
ALPHA_GROUPS = 0.004
ALPHA_SERIES = 0.006
ALPHA_BY_DESIGN = 0.02  # on top of those, where a covariate is given to whole groups or moves slowly in time
ALPHA_POOLING = 0.05  # only with a focus and clustered errors
ALPHA_COLLINEARITY = 0.002
ALPHA_SKEWNESS = 0.015
ALPHA_LONG_TAILS = 0.0075
ALPHA_SHORT_TAILS = 0.0025
ALPHA_DISPERSION = 0.015
ALPHA_ZEROS = 0.005

# With fewer residual degrees of freedom, a check that sees nothing says `unknown` and not `clear`.
LINEARITY_DF = 8
VARIANCE_DF = 15
INFLUENCE_DF = 5
INDEPENDENCE_DF = 15
NORMALITY_DF = 15

# Does it change the answer? From each of these on, it matters.
TYPICAL_BIAS = 0.25  # of the predictions, as a root mean square in σ
WORST_BIAS = 1.5  # in σ, reached by 1% of the predictions
LEAST_CHANGE = 0.1  # a missing term must also move an estimate by this share of itself
ERROR_FACTOR = 1.3  # a slope's true standard error over the one shown, or the reverse
DEPENDENCE_FACTOR = 1.15  # the same where dependent rows make it too small: a 5% test then rejects 9%
ROBUST_ERROR_FACTOR = 1.3  # and for errors that allow for dependence, whose own size is less certain
MEAN_ERROR_FACTOR = 2.5  # the same for the mean prediction

WIDE_SPREAD = 1.25  # the SD of the widest fifth of the rows, in σ: 95% intervals then cover 88%
NARROW_SPREAD = 0.55  # that of the narrowest fifth
SHARE_DUE_TO_SPREAD = 0.6  # of a standard error's log factor; a few far rows may cause the rest by chance

SLOPE_SHIFT = 1.0  # without the outliers, or with a missing term, in standard errors
# On large data a standard error is tiny, so where predictions hardly move the shift must be larger.
VISIBLE_BIAS = 0.05
LARGE_SLOPE_SHIFT = 3.0
SIGMA_INFLATION = 1.2  # σ with the outliers over σ without them
SOLE_SUPPORT = 0.98  # one row's share of a covariate's variation
OVERWHELMING_COOKS = 10.0  # an outlier with this Cook's distance is named, whatever else may explain it
TOO_MANY_STRAY_ROWS = 0.35  # the share of the rows that a robust fit sets aside

HIGH_VIF = 8.0  # times what unrelated covariates reach on average
TEXTBOOK_VIF = 10.0  # where chance can reach this, a VIF above it is `unknown`
EFFECTIVE_ROWS = 30  # rows ÷ VIF; with fewer, a coefficient is vague
CLEAR_T = 4.0  # unless its |t| is this large all the same
# The share of one level of the focus that has no like rows in the other.
POOR_OVERLAP = 0.5
THIN_OVERLAP = 0.25  # from here on it matters if the estimate moves without those rows

WIDTH_FACTOR = 1.5  # a prediction interval's width over the width that the residuals call for
ROWS_PER_SQUARED_SKEWNESS = 25  # Cochran's rule: with fewer, a t interval is only approximate
ALPHA_CERTAIN_SKEWNESS = 0.001  # Cochran's rule needs this, as a skewness that is barely seen is overstated
# A curve or an uneven spread is never taken out perfectly. What it may leave behind is no finding.
LEFTOVER_SKEWNESS = 0.3
LEFTOVER_KURTOSIS = 0.8

# Rows lost to missing values.
ALPHA_MISSING = 0.01  # that the loss seems to go with the response when it does not
NOTABLE_LOSS = 0.1  # as a share of the rows; from here on it is remarked, and matters to predictions
HEAVY_LOSS = 0.5  # of the rows that have a response; it matters whichever rows they are

# The kind of response.
MOST_SCORES = 11  # evenly spaced values, as on a scale from 0 to 10
FEW_SCORES = 7  # with more, least squares is a fair approximation
PILE_SHARE = 0.05  # of the rows at one end, and PILE_FACTOR times as many as at the next values
PILE_FACTOR = 5
LARGE_PILE = 0.15
INTERVALS_NEAR_THE_RANGE = 0.1  # the share of prediction intervals that leave the response's range
INTERVALS_OUT_OF_RANGE = 0.5
FITTED_OUT_OF_RANGE = 0.05  # the share of fitted probabilities

# Logistic and Poisson regression.
FEW_EVENTS = 3  # for each slope, and for three slopes at least
SOME_EVENTS = 10
EVENTS_AT_A_LEVEL = 5
TYPICAL_LINK_BIAS = 0.15  # of η, as a root mean square: odds or counts are off by about a sixth
SOME_EXCESS_ZEROS = 0.02  # as a share of the rows; with fewer, overdispersion is the better account
EXCESS_ZEROS = 0.05
# Past both, a few clusters hold so much of the counts that clustered errors reject too often.
CLUSTER_SPREAD = 1.0  # the clusters' totals less those fitted, over the fitted ones, as root mean squares
CLUSTER_SKEWNESS = 0.25  # of the sum of those differences

FEWEST_CLUSTERS = 8  # a column with fewer levels is a missing covariate, unless a covariate is given to them
# What kind of dependence in time it is.
DRIFT_ROWS = 25  # drifting residuals are worth fewer independent rows, and a drifting covariate half as many
DRIFT_FACTOR = 1.3  # what persistence does to the standard error of such a covariate, if it is a shared drift
TREND_SHARE = 0.3  # of the residuals, that a straight trend explains
AFTER_TREND = 0.5  # the correlation of neighbours that a trend may leave; with more it is a drift
SEASON_SHARE = 0.3  # of the residuals' changes, that a cycle explains

# New rows with known responses. A shift matters from TYPICAL_BIAS or TYPICAL_LINK_BIAS on.
ALPHA_NEW_ROWS = 0.007  # for each of six findings, and a forecast's seventh
ERROR_GROWTH = 1.25  # an error on unseen rows over the one that was shown or expected
COVERAGE_SHORTFALL = 0.05
DRIFT_SIZE = 0.25  # in SDs of a covariate's ranks
UNPREDICTED_SHARE = 0.1

# Overfitting: the error on unseen rows over the one shown. A search's matters from ERROR_GROWTH on.
FLATTERED_SEARCH = 1.1
FLATTERED_FIT = 1.2
