"""Our numbers beside statsmodels'. The tolerances follow the digits that it loses to ill conditioning."""

import math
import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.outliers_influence import OLSInfluence
from statsmodels.tools.sm_exceptions import SingularMatrixWarning

from regress.core.blocks import Array, Positions
from regress.core.checkpoints import checkpoint
from regress.core.precise import EPSILON
from regress.core.sampling import sample_positions
from regress.errors import RegressError
from regress.inference.crosscheck import ridge, robust
from regress.inference.crosscheck.dummies import affordable_rows, effect_columns
from regress.inference.crosscheck.generalized import quantities
from regress.inference.crosscheck.rebuilding import Rebuilt
from regress.inference.estimators import Generalized, RidgeEstimates, RobustEstimates
from regress.inference.model import Model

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
    table: pd.DataFrame  # by quantity: the largest relative difference, its tolerance, and whether it agrees
    summary: str
    rows: int  # how many were checked


@np.errstate(all="ignore")
def crosscheck(fit: Model) -> Crosscheck:
    checked, remarks = _subsample(fit), []
    if checked is None:
        reason = "it needs a column for each absorbed level, and no sample of that size can be fitted"
        return Crosscheck(False, _table({}), f"statsmodels cannot check this model: {reason}.", 0)
    if fit.estimates.absorbed:
        remarks.append("It had a dummy for each absorbed level.")
    if fit.estimates.absorbed and not fit.estimates.absorbed.exact:
        remarks.append("The whole fit's iterative solution and approximate leverages are unchecked.")
    if isinstance(fit.estimates, RobustEstimates):
        remarks.append(robust.REMARK)
    remarks += [ridge.REMARK] * isinstance(fit.estimates, RidgeEstimates)
    if checked is not fit:
        remarks.append(f"Both fitted the same random {checked.design.n:,} of the {fit.design.n:,} rows.")
    if checked.uncertainty.corrects_leverage and (checked.estimates.leverage == 1).any():
        remarks.append(
            f"statsmodels has no {checked.uncertainty.label} errors at leverage 1, so both used HC0."
        )
        checked = checked.refit(errors="HC0")
    if nearest := checked.uncertainty.checkable():
        lacking, checked = checked.uncertainty.method, checked.refit(**nearest)
        remarks.append(
            f"It has no {lacking} errors, so those are unchecked: both used {checked.uncertainty.method}."
        )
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


def _subsample(fit: Model) -> Model | None:
    design, width = fit.design, fit.design.layout.width
    size = max(min(MOST_ROWS, MOST_CELLS // width), 2 * width)
    rows = affordable_rows(design) if design.formula.absorbed else sample_positions(design.n, size)
    if len(rows) == design.n or not Rebuilt(fit).frame.index.equals(design.index):
        return fit
    frame, spec = design.only(rows)
    try:
        return Model(frame, replace(spec, references=(), lags=spec.lags and min(spec.lags, len(rows) // 10)))
    except RegressError:  # the sample missed the few rows that make the model possible
        return None if design.formula.absorbed else fit


def _compare(fit: Model) -> pd.DataFrame:
    if isinstance(fit.estimates, RidgeEstimates) and fit.spec.scaling != "none":
        fit = fit.refit(scaling="none")  # the penalty is on the unscaled columns
    design, kept, rebuilt = fit.design, fit.parameters.kept, Rebuilt(fit)
    if not rebuilt.frame.index.equals(design.index):
        return _table({"Rows in use": (np.inf, 0)})
    response, matrix = rebuilt.matrices()
    checkpoint()
    if matrix.shape[1] != len(kept):
        return _table({"Columns": (np.inf, 0)})
    if isinstance(fit.estimates, RidgeEstimates):
        return _gaps(*ridge.quantities(fit, fit.estimates, response, matrix, rebuilt.weights))
    errors = fit.uncertainty
    order = design.row_order(errors.sorted_by) if errors.sorted_by else np.arange(design.n)
    weights, matrix = rebuilt.weights[order], matrix[order][:, kept]
    # Columns go in at unit length, since statsmodels' pseudo-inverse takes one in small units for zero.
    lengths = np.sqrt(weights @ matrix**2)
    if not np.isfinite([*lengths, *1 / lengths, response.sum()]).all():
        return _table({"Columns": (np.inf, 0)})
    columns = np.hstack([matrix / lengths, effect_columns(rebuilt)[order]])
    if isinstance(fit.estimates, Generalized):
        return _gaps(*quantities(fit, fit.estimates, rebuilt, order, response[order], columns, lengths))
    if isinstance(fit.estimates, RobustEstimates):
        return _gaps(
            *robust.quantities(fit, fit.estimates, rebuilt, order, response[order], columns, lengths)
        )
    model = fit.estimator.reference(response[order], columns, weights, design.formula.has_constant)
    theirs = model.fit(use_t=True, **errors.statsmodels(lambda name: rebuilt.groups(name)[order]))
    checkpoint()
    return _table(_differences(fit, theirs, order, fit.coefficients[kept].mul(lengths, axis=0)))


def _differences(
    fit: Model, theirs: Any, order: Positions, table: pd.DataFrame
) -> dict[str, tuple[float, float]]:
    """By quantity, the difference and its tolerance. `table` has our coefficients in their columns' units."""
    design, ours, model, own = fit.design, fit.statistics, theirs.model, slice(len(table))
    # WLS has no influence measures; those of the whitened problem are R's.
    influence = OLSInfluence(theirs if design.weights is None else OLS(model.wendog, model.wexog).fit())
    leverage, length = fit.estimates.leverage[order], float(np.linalg.norm(model.wendog))
    condition = float(model.wexog_singular_values[0] / model.wexog_singular_values[-1])
    rounding = MARGIN * EPSILON * condition * _lost_in_centring(fit)
    rows = {"Leverage": (_gap(leverage, influence.hat_matrix_diag, 1), rounding)}
    if design.layout.terms and (vif := fit.vif["vif"].dropna()).size:
        their_vif, vif_condition = _vif(fit, theirs, model.weights)
        rows["VIF"] = _gap(vif, their_vif), max(rounding, MARGIN * EPSILON * vif_condition)
    if fit.estimates.exact:
        return {
            "Coefficients": (_gap(table["estimate"], theirs.params[own], length), rounding),
            "Fit statistics": (_gap(0, np.sqrt(theirs.ssr), length), rounding),
            **rows,
        }

    # Small residuals are differences of large numbers, and so is 1 − h.
    in_residuals = rounding * length / math.sqrt(ours.rss)
    defined = leverage < 1
    in_deletion = in_residuals / (1 - leverage[defined].max())
    # The next two kinds of error go through statsmodels' (X'X)⁻¹, which squares the condition number.
    in_errors = in_residuals
    if fit.uncertainty.corrects_leverage:
        in_errors = in_deletion * (1 + rounding * condition / in_residuals)
    elif fit.uncertainty.dependence:
        in_errors = 10 * (in_residuals + rounding * condition)
    classical = np.sqrt(np.diag(theirs.normalized_cov_params))[own] * ours.sigma
    variances, cooks = np.diag(theirs.cov_params())[own], fit.influence.cooks_distance[order][defined]
    if fit.uncertainty.clusters and (clusters := fit.uncertainty.units()[0]) is not None:
        # statsmodels counts even the effects that are nested in the clusters.
        variances = variances * theirs.df_resid / fit.estimates.df_clustered(clusters)
    cooks_gap = _gap(cooks, influence.cooks_distance[0][defined], max(cooks.max(), 1 / design.n))
    return {
        "Coefficients": (
            _gap(table["estimate"], theirs.params[own], classical),
            in_residuals * math.sqrt(design.n),
        ),
        "Standard errors": (_gap(table["std_error"] ** 2, variances, (classical / 10) ** 2) / 2, in_errors),
        "Fit statistics": (_statistics_gap(fit, theirs), in_residuals),
        "Cook's distance": (cooks_gap, in_deletion),
        **rows,
    }


def _lost_in_centring(fit: Model) -> float:
    """`I(x^2)` is written out, and so rounded, before it is centred. We never round it."""
    variables = fit.design.layout.variables
    return max(
        [1.0, *(variables[index].magnification for index, power in fit.parameters.scales if power > 1)]
    )


def _statistics_gap(fit: Model, theirs: Any) -> float:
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
        gaps.append(
            _gap(ours.f, _within_f(theirs, ours.df_model) if fit.estimates.absorbed else theirs.fvalue, n)
        )
    return max(gaps)


def _within_f(theirs: Any, slopes: int) -> float:
    """Against the effects alone, whose columns come after the slopes'."""
    alone = OLS(theirs.model.wendog, theirs.model.wexog[:, slopes:]).fit()
    return float((alone.ssr - theirs.ssr) / slopes / theirs.scale)


def _vif(fit: Model, theirs: Any, weights: Array) -> tuple[list[float], float]:
    """GVIF = det(C_gg) · det(S_gg), with their C = (X'WX)⁻¹; and the worst condition of those blocks."""
    columns = theirs.model.exog
    if fit.design.formula.intercept:
        columns = columns - np.average(columns, axis=0, weights=weights)
    columns, effects = np.hsplit(columns * np.sqrt(weights)[:, None], [fit.estimates.rank])
    columns = columns - effects @ (effects.T @ columns)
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
    table = pd.DataFrame.from_dict(rows, "index", columns=["difference", "tolerance"]).astype(float)
    table["tolerance"] = table["tolerance"].clip(lower=TIGHTEST)
    # A tolerance of 1 says that statsmodels has no correct digit there, so it cannot contradict us.
    return table.assign(agrees=(table["difference"] <= table["tolerance"]) | (table["tolerance"] >= 1))


def _gaps(found: dict[str, tuple[Any, Any, Any]], tolerance: float) -> pd.DataFrame:
    return _table({name: (_gap(*values), tolerance) for name, values in found.items()})
