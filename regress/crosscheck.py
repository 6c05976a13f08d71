"""The same model, fitted by statsmodels. The only module that imports it.

statsmodels gets the design matrix written out in the user's own units, and shares none of our centring,
solving or mapping back. Its answers lose digits as the design grows ill conditioned, and tolerances follow.
"""

import math
import warnings
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from statsmodels.regression.linear_model import OLS, WLS
from statsmodels.stats.outliers_influence import OLSInfluence
from statsmodels.tools.sm_exceptions import SingularMatrixWarning

from regress.core.blocks import Array, sample_positions
from regress.core.precise import EPSILON
from regress.design.layout import Piece
from regress.design.scaling import scales
from regress.errors import RegressError

if TYPE_CHECKING:
    from regress.inference.fit import Fit

MOST_ROWS = 50_000
MOST_CELLS = 2_000_000
TIGHTEST = 1e-9
LOOSEST = 1e-3  # past this, agreement would mean little
MARGIN = 100

# The tolerances already say when statsmodels cannot tell the columns apart.
warnings.filterwarnings("ignore", category=SingularMatrixWarning, module=__name__)


@dataclass(frozen=True)
class Crosscheck:
    agrees: bool
    table: (
        pd.DataFrame
    )  # by quantity: the largest relative difference, its tolerance, and whether it is within
    summary: str
    rows: int  # how many were checked


def crosscheck(fit: "Fit") -> Crosscheck:
    checked, remarks = _subsample(fit), []
    if checked is not fit:
        remarks.append(f"Both fitted the same random {checked.design.n:,} of the {fit.design.n:,} rows.")
    if checked.spec.errors in ("HC2", "HC3") and (checked.solution.leverage == 1).any():
        remarks.append(f"statsmodels has no {checked.spec.errors} errors at leverage 1, so both used HC0.")
        checked = checked.refit(errors="HC0")
    table = _compare(checked)
    if table["tolerance"].max() > LOOSEST and checked.standardized and checked.spec.scaling == "none":
        standardized = _compare(checked.refit(scaling="zscore"))
        if table["agrees"].all() and standardized["tolerance"].max() < table["tolerance"].max() / 10:
            table = standardized
            remarks.append(
                "The raw covariates are too ill conditioned for statsmodels, so both used z-scores."
            )
    agrees = bool(table["agrees"].all())
    if not agrees:
        verdict = f"statsmodels disagrees on: {', '.join(table.index[~table['agrees']])}."
    elif (largest := table["difference"].max()) < LOOSEST:
        verdict = f"statsmodels agrees to {int(-math.log10(max(largest, 1e-15)))} digits."
    else:
        verdict = "statsmodels cannot check this model closely: it is left with too few digits."
    return Crosscheck(agrees, table, " ".join([verdict, *remarks]), checked.design.n)


def _subsample(fit: "Fit") -> "Fit":
    design, width = fit.design, fit.design.layout.width
    size = max(min(MOST_ROWS, MOST_CELLS // width), 2 * width)
    if design.n <= size:
        return fit
    lags = None if fit.spec.lags is None else min(fit.spec.lags, size // 10)
    try:
        return type(fit)(*design.only(sample_positions(design.n, size), references=(), lags=lags))
    except RegressError:  # the sample missed the few rows that make the model possible
        return fit


def _compare(fit: "Fit") -> pd.DataFrame:
    design, kept, ours = fit.design, fit.parameters.kept, fit.statistics
    order = (
        design.row_order(fit.spec.order)
        if fit.spec.errors == "HAC" and fit.spec.order
        else np.arange(design.n)
    )
    weights = np.ones(design.n) if design.weights is None else design.weights[order]
    matrix = _matrix(fit)[order][:, kept]
    # Its pseudo-inverse would take a column in small units for zero.
    lengths = np.sqrt(weights @ matrix**2)
    model = WLS(design.response[order], matrix / lengths, weights=weights, hasconst=design.formula.intercept)
    with np.errstate(all="ignore"):
        theirs = model.fit(use_t=True, **_error_options(fit, order))
        # WLS has no influence measures; those of the whitened problem are R's.
        influence = OLSInfluence(theirs if design.weights is None else OLS(model.wendog, model.wexog).fit())
        leverage, length = influence.hat_matrix_diag, float(np.linalg.norm(model.wendog))
        condition = float(model.wexog_singular_values[0] / model.wexog_singular_values[-1])
        rounding = MARGIN * EPSILON * condition * _lost_in_centring(fit)
        table = fit.coefficients[kept].mul(lengths, axis=0)
        rows = {"Leverage": (_gap(fit.solution.leverage[order], leverage, 1), rounding)}
        if design.layout.terms and (vif := fit.vif["vif"].dropna()).size:
            their_vif, vif_condition = _vif(fit, theirs, weights)
            rows["VIF"] = _gap(vif, their_vif), max(rounding, MARGIN * EPSILON * vif_condition)
        if fit.solution.exact:
            rows["Coefficients"] = _gap(table["estimate"], theirs.params, length), rounding
            rows["Fit statistics"] = _gap(0, np.sqrt(theirs.ssr), length), rounding
            return _table(rows)

        # Small residuals are differences of large numbers, and 1 − h is one too.
        in_residuals = rounding * length / math.sqrt(ours.rss)
        defined = fit.solution.leverage[order] < 1
        in_deletion = in_residuals / (1 - fit.solution.leverage[order][defined].max())
        # These errors go through its (X'X)⁻¹, which squares the condition number.
        in_errors = in_residuals
        if fit.spec.errors in ("HC2", "HC3"):
            in_errors = in_deletion * (1 + rounding * condition / in_residuals)
        elif fit.uncertainty.clusters or fit.uncertainty.lags is not None:
            in_errors = 10 * (in_residuals + rounding * condition)
        classical = np.sqrt(np.diag(theirs.normalized_cov_params)) * ours.sigma
        rows["Coefficients"] = (
            _gap(table["estimate"], theirs.params, classical),
            in_residuals * math.sqrt(design.n),
        )
        variances = np.diag(theirs.cov_params())
        rows["Standard errors"] = (
            _gap(table["std_error"] ** 2, variances, (classical / 10) ** 2) / 2,
            in_errors,
        )
        rows["Fit statistics"] = _statistics_gap(fit, theirs), in_residuals
        cooks = fit.influence.cooks_distance[order][defined]
        rows["Cook's distance"] = (
            _gap(cooks, influence.cooks_distance[0][defined], max(cooks.max(), 1 / design.n)),
            in_deletion,
        )
        return _table(rows)


def _matrix(fit: "Fit") -> Array:
    design = fit.design
    if (
        fit.spec.scaling != "none"
    ):  # a timestamp's mean does not fit in a double; its distance from a row does
        shifted = [
            values - values[0] if variable.kind == "number" and not variable.separate_powers else values
            for variable, values in zip(design.layout.variables, design.values, strict=True)
        ]
        design = replace(design, values=shifted)

    def moments(piece: Piece) -> tuple[float, float, float]:
        return 0.0, *design.moments(design.values[piece[0]] ** piece[1])

    return design.matrix(scales(design.layout, fit.spec.scaling, design.n, moments))


def _lost_in_centring(fit: "Fit") -> float:
    """`I(x^2)` is written out, and so rounded, before it is centred. We never round it."""
    variables = fit.design.layout.variables
    return max(
        [1.0, *(variables[index].magnification for index, power in fit.parameters.scales if power > 1)]
    )


def _error_options(fit: "Fit", order: Any) -> dict[str, Any]:
    if fit.spec.cluster is not None:
        return {
            "cov_type": "cluster",
            "cov_kwds": {"groups": pd.factorize(fit.design.column(fit.spec.cluster))[0][order]},
        }
    if fit.spec.errors == "HAC":
        return {"cov_type": "HAC", "cov_kwds": {"maxlags": fit.uncertainty.lags, "use_correction": False}}
    return {"cov_type": "nonrobust" if fit.spec.errors == "classical" else fit.spec.errors}


def _statistics_gap(fit: "Fit", theirs: Any) -> float:
    ours, n = fit.statistics, fit.design.n
    gaps = [
        _gap(
            [ours.rss, ours.tss, ours.sigma],
            [theirs.ssr, theirs.ssr + theirs.ess, np.sqrt(theirs.ssr / theirs.df_resid)],
        ),
        _gap([ours.r_squared, ours.adj_r_squared], [theirs.rsquared, theirs.rsquared_adj], 1),
        # statsmodels does not count σ² as a parameter.
        _gap(
            [ours.log_likelihood, ours.aic, ours.bic],
            [theirs.llf, theirs.aic + 2, theirs.bic + math.log(n)],
            n,
        ),
        _gap(fit.uncertainty.df, getattr(theirs, "df_resid_inference", theirs.df_resid)),
    ]
    if ours.df_model and not fit.uncertainty.robust:
        gaps.append(_gap(ours.f, theirs.fvalue, n))
    return max(gaps)


def _vif(fit: "Fit", theirs: Any, weights: Array) -> tuple[list[float], float]:
    """GVIF = det(C_gg) · det(S_gg), with their C = (X'WX)⁻¹; and the worst condition of those blocks."""
    columns = theirs.model.exog
    if fit.design.formula.intercept:
        columns = columns - np.average(columns, axis=0, weights=weights)
    columns = columns * np.sqrt(weights)[:, None]
    place, inflation, condition = np.cumsum(fit.parameters.kept) - 1, [], 1.0
    for term in fit.design.layout.terms:
        if group := [place[j] for j in term.columns if fit.parameters.kept[j]]:
            blocks = (
                theirs.normalized_cov_params[np.ix_(group, group)],
                columns[:, group].T @ columns[:, group],
            )
            inflation.append(float(np.exp(sum(np.linalg.slogdet(block)[1] for block in blocks))))
            if len(group) > 1:
                condition = max(condition, *(len(group) * np.linalg.cond(block) for block in blocks))
    return inflation, condition


def _gap(ours: Any, theirs: Any, floor: Any = 0) -> float:
    """The largest difference, relative to the value or to `floor` where that is larger."""
    ours, theirs = np.asarray(ours, dtype=float), np.asarray(theirs, dtype=float)
    gaps = np.where(ours == theirs, 0, np.abs(ours - theirs) / np.maximum(np.abs(ours), floor))
    return float(np.nan_to_num(gaps, nan=np.inf, posinf=np.inf).max())


def _table(rows: dict[str, tuple[float, float]]) -> pd.DataFrame:
    order = ["Coefficients", "Standard errors", "Fit statistics", "Leverage", "Cook's distance", "VIF"]
    table = pd.DataFrame.from_dict(
        {name: rows[name] for name in order if name in rows}, "index", columns=["difference", "tolerance"]
    )
    table["tolerance"] = table["tolerance"].clip(lower=TIGHTEST)
    # A tolerance of 1 says that statsmodels has no correct digit there, so it cannot contradict us.
    return table.assign(agrees=(table["difference"] <= table["tolerance"]) | (table["tolerance"] >= 1))
