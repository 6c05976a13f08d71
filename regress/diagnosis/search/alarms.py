"""The false-alarm budget, and evidence on a scale that does not underflow."""

import math

from scipy import special

# The chance that each search speaks up on sound data. Within a search, Bonferroni shares it out.
LINEARITY = 0.012
VARIANCE = 0.010
NORMALITY = 0.025
INDEPENDENCE = 0.010
COLLINEARITY = 0.002
SCATTERED_ROWS = 0.008
FAR_ROWS = 0.008
TIGHT_GROUP = 0.003
# For a pattern that the stray rows suggest and the other rows only have to confirm.
CONFIRMATION = 0.01


def log_p(f: float, df: int, df_residual: float) -> float:
    """The log of the upper tail of F, also where the tail itself is too small for a double."""
    if df < 1 or df_residual < 1 or not f > 0:
        return 0.0
    if (p := special.fdtrc(df, df_residual, f)) > 1e-300:
        return math.log(p)
    a, b, odds = df_residual / 2, df / 2, min(df * f / df_residual, 1e300)
    # The first term of the incomplete beta function's series.
    return float(b * math.log(odds) - (a + b) * math.log1p(odds) - math.log(a) - special.betaln(a, b))


def margin(log_p_value: float, allowance: float) -> float:
    """Above zero where the p-value is below its allowance; the larger, the stronger the evidence."""
    return math.log(allowance) - log_p_value
