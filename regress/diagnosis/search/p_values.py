"""P-values on a log scale, where they do not underflow and can be compared across tests."""

import math

from scipy import special

# The level for a pattern that the outliers suggest, and that the other rows only have to confirm.
CONFIRMATION = 0.01
# A pattern with a lower margin on the sample of a large table is too slight to be tested on all rows.
SCREENING_MARGIN = -3.0


def log_p(f: float, df: int, df_residual: float) -> float:
    """The log of the upper tail of F, also where the tail itself is too small for a double."""
    if df < 1 or df_residual < 1 or not f > 0:
        return 0.0
    if (p := special.fdtrc(df, df_residual, f)) > 1e-300:
        return math.log(p)
    a, b, odds = df_residual / 2, df / 2, min(df * f / df_residual, 1e300)
    # The first term of the incomplete beta function's series.
    return float(b * math.log(odds) - (a + b) * math.log1p(odds) - math.log(a) - special.betaln(a, b))


def margin(log_p_value: float, alpha: float) -> float:
    """log(α / p): above zero where the test rejects. The larger, the stronger the evidence."""
    return math.log(alpha) - log_p_value
