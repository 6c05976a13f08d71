"""What each statistic and table column is called on screen, and what it means in one sentence."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from regress import wording
from regress.inference.estimators import Generalized, RidgeEstimates, RobustEstimates
from regress.inference.model import Model


class Entry(NamedTuple):
    name: str
    meaning: str


STATISTICS = {
    "n": Entry("Rows", "The number of rows that the model uses, n."),
    "rank": Entry("Coefficients", "How many coefficients have an estimate: r, the rank of the design."),
    "df_residual": Entry("Residual df", "n − r: the rows left over to estimate the error variance from."),
    "sigma": Entry(
        "Residual SD σ̂",
        "The typical size of an error, in the response's units: σ̂² = RSS/(n − r), which is unbiased.",
    ),
    "sigma_mle": Entry(
        "σ̂ by maximum likelihood", "The root of RSS/n, the MLE of σ², which is too small on average."
    ),
    "tss": Entry("Total SS (TSS)", "The response's variation about its mean, Σ(y − ȳ)²."),
    "ess": Entry("Explained SS (ESS)", "The variation of the fitted values, Σ(ŷ − ȳ)²."),
    "rss": Entry("Residual SS (RSS)", "The variation that the model leaves, Σ(y − ŷ)²."),
    "r_squared": Entry(
        "R²",
        "ESS/TSS, the share of the variation explained; it never falls when a covariate is added, so it "
        "cannot choose a model.",
    ),
    "adj_r_squared": Entry(
        "Adjusted R²",
        "1 − (RSS/(n − r))/(TSS/(n − 1)): R² from unbiased variances, which a useless covariate can lower.",
    ),
    "within_r_squared": Entry(
        "Within R²", "The share that the covariates explain of the variation that the absorbed effects leave."
    ),
    "multiple_r": Entry(
        "Multiple R", "The root of R²: the correlation between the response and its fitted values."
    ),
    "f": Entry("F", "How large the coefficients under test are together, against their uncertainty."),
    "f_p_value": Entry(
        "p of F", "The chance of an F this large if every coefficient but the intercept were zero."
    ),
    "log_likelihood": Entry(
        "Log-likelihood", "ℓ, at its maximum under normal errors; higher is a closer fit to these rows."
    ),
    "aic": Entry(
        "AIC",
        "−2ℓ + 2(r + 1) aims at the lowest prediction error; lower is better, on the same rows and response.",
    ),
    "bic": Entry(
        "BIC",
        "−2ℓ + (r + 1) log n aims at the true model; lower is better, on the same rows and response.",
    ),
}

COLUMNS = {
    "estimate": Entry("Estimate", "The least-squares value."),
    "std_error": Entry("Std. error", "How much the estimate would vary from sample to sample."),
    "t": Entry("t", "How many standard errors the estimate lies from the value under test, usually zero."),
    "p_value": Entry("p", "The chance of a result this extreme if the hypothesis under test were true."),
    "conf_low": Entry("Lower {level}", "The lower end of the {level} confidence interval."),
    "conf_high": Entry("Upper {level}", "The upper end of the {level} confidence interval."),
    "std_estimate": Entry(
        "Standardized",
        "β̂·sd(x)/sd(y): SDs of the response per SD of the covariate; for a level, a difference in SDs of "
        "the response. A term inside a product is taken at the means, so its sign can differ.",
    ),
    "vif": Entry(
        "VIF",
        "1/(1 − R²) of this term on the others: how many times they inflate its variance; for a term of "
        "several columns, Fox and Monette's generalized VIF.",
    ),
    "df": Entry("df", "Degrees of freedom: how many independent columns it has."),
    "se_inflation": Entry(
        "SE inflation",
        "VIF^(1/(2 df)): how many times wider the intervals are than with uncorrelated covariates.",
    ),
    "sum_sq": Entry("Sum of squares", "How much the term lowers the residual sum of squares."),
    "partial_r_squared": Entry(
        "Partial R²", "SS/(SS + RSS): the term's share of the variation that the other terms leave."
    ),
    "null_value": Entry("Tested against", "The value that the hypothesis gives it."),
    "mean": Entry("Adjusted mean", "The model's value at this level, on the scale of its coefficients."),
    "p_tukey": Entry("Tukey's p", "The p-value adjusted for comparing every pair of levels."),
    "p_dunnett": Entry("Dunnett's p", "The p-value adjusted for comparing each level with the reference."),
    "p_holm": Entry("Holm's p", "The p-value adjusted for making all of these comparisons."),
    "bias": Entry("Bias", "The mean of the resampled estimates, less the estimate."),
    "replicates": Entry("Resamples", "How many resamples could estimate this coefficient."),
    "cp": Entry("Cp", "Mallows' estimate of prediction error; a model without bias has about its own r."),
    "loo_rmse": Entry(
        "Leave-one-out error", "The root mean squared error in predicting each row from the rest."
    ),
    "cv_rmse": Entry(
        "Error of the search", "The error in predicting each fold, with the terms chosen anew from the rest."
    ),
    "kfold_rmse": Entry("k-fold error", "The root mean squared error in predicting each fold from the rest."),
    "pred_low": Entry(
        "Prediction lower", "One new row falls in the prediction interval {level} of the time."
    ),
    "pred_high": Entry(
        "Prediction upper", "One new row falls in the prediction interval {level} of the time."
    ),
    "fitted": Entry("Fitted", "The model's value of the response, ŷ."),
    "residual": Entry("Residual", "The response less its fitted value."),
    "leverage": Entry(
        "Leverage", "How much a row's response moves its own fitted value: how unusual its covariates are."
    ),
    "std_residual": Entry(
        "Std. residual", "The residual over its own standard error; a large one marks an outlier."
    ),
    "student_residual": Entry(
        "Studentized residual", "The standardized residual, with this row left out of σ̂."
    ),
    "cooks_distance": Entry(
        "Cook's distance", "How far the coefficients move without this row; a large one marks influence."
    ),
    "dffits": Entry("DFFITS", "How many standard errors a row's fitted value moves without that row."),
}

_WITHOUT_INTERCEPT = {
    "r_squared": Entry(
        "R² (uncentred)",
        "ŷ'ŷ/y'y: measured from zero, so it cannot be compared with the R² of a model with an intercept.",
    ),
    "adj_r_squared": Entry(
        "Adjusted R² (uncentred)", "1 − (RSS/(n − r))/(y'y/n): measured from zero, and charged for each term."
    ),
    "multiple_r": Entry(
        "Multiple R (uncentred)", "The root of the uncentred R²; without an intercept it is no correlation."
    ),
    "tss": Entry("Total SS (uncentred)", "The response's squares measured from zero, y'y."),
    "ess": Entry("Explained SS (uncentred)", "The fitted values' squares measured from zero, ŷ'ŷ."),
    "f_p_value": Entry("p of F", "The chance of an F this large if every coefficient were zero."),
    "vif": Entry(
        "VIF (uncentred)",
        "Without an intercept the usual VIF does not apply; this one is measured from zero.",
    ),
}

_OF_A_ROBUST_FIT = {
    "sigma": Entry("Robust residual SD", "The typical size of an error, which stray rows hardly inflate."),
    "r_squared": Entry(
        "Robust R²", "The share of the variation explained, among the rows as the robust fit weights them."
    ),
    "adj_r_squared": Entry("Adjusted R²", "The robust R², lowered for the number of coefficients."),
}
_OF_RIDGE = {
    "predicted_r_squared": Entry(
        "Predicted R²", "The share of the variation explained in rows left out in turn."
    ),
    "loo_rmse": COLUMNS["loo_rmse"],
    "penalty": Entry("Penalty", "λ, on the squared slopes of the standardized columns. It predicts best."),
    "effective_df": Entry(
        "Effective df", "How many unshrunk coefficients the fit is worth: the sum of leverages."
    ),
}
_WITH_ABSORBED = {
    "rank": Entry(
        "Coefficients", "How many coefficients and absorbed effects have an estimate: r, the rank."
    ),
    "f_p_value": Entry("p of F", "The chance of an F this large if only the absorbed effects mattered."),
    "vif": Entry(
        "VIF (within)",
        "1/(1 − R²) of this term on the other covariates, once the absorbed effects are taken out of all.",
    ),
}

# The statistics of a logistic or Poisson fit, and then the columns that mean something else there.
_OF_A_LIKELIHOOD = {
    "df_residual": Entry("Residual df", "n − r: the rows left over once the coefficients are estimated."),
    "null_deviance": Entry("Null deviance", "The deviance of the model without covariates."),
    "deviance": Entry(
        "Deviance", "Twice the log-likelihood lost against a perfect fit; it is this model's RSS."
    ),
    "deviance_explained": Entry(
        "Deviance explained",
        "1 − deviance/null deviance: like R², but usually far lower for a yes/no response.",
    ),
    "dispersion": Entry(
        "Dispersion", "Pearson's χ²/(n − r): the rows' variance over the one that the family gives them."
    ),
    "chi_square": Entry(
        "χ²", "The likelihood-ratio test of the coefficients together, or Wald's under robust errors."
    ),
    "f_p_value": Entry("p of χ²", "The chance of a χ² this large if no covariate had an effect."),
    "log_likelihood": Entry("Log-likelihood", "ℓ at the estimates; higher is a closer fit to these rows."),
    "aic": Entry("AIC", "−2ℓ + 2r aims at the best predictions; lower is better, on the same rows."),
    "bic": Entry("BIC", "−2ℓ + r log n aims at the true model; lower is better, on the same rows."),
}
_ON_THE_LINK = {
    "estimate": Entry("Estimate", "The change in the {linear}."),
    "t": Entry("{t}", COLUMNS["t"].meaning),
    "std_estimate": Entry("Per SD", "The change in the {linear} for one SD of the covariate."),
    "ratio": Entry(
        "{Ratio}", "e to the power of the estimate: above 1 the response rises, below 1 it falls."
    ),
    "ratio_low": Entry("Lower {level}", "The lower end of the {ratio}'s {level} interval."),
    "ratio_high": Entry("Upper {level}", "The upper end of the {ratio}'s {level} interval."),
    "fitted": Entry("{Mean}", "The model's {mean}."),
    "std_residual": Entry(
        "Quantile residual", "Where the response lies in its fitted distribution, as a normal score."
    ),
    "student_residual": Entry("Likelihood residual", "The root of the deviance that this row alone adds."),
    "kfold_log_loss": Entry(
        "k-fold log loss", "The mean of −log of the chance that the other folds give to a row's response."
    ),
}

ANOVA_TYPES = {
    1: Entry("Type I", "Each term after those before it in the formula; their parts add up to the whole."),
    2: Entry("Type II", "Each term after all the others, except the interactions that contain it."),
    3: Entry("Type III", "Each term after all the others, with a category's levels counting equally."),
}

_ALL = _OF_RIDGE | _ON_THE_LINK | _OF_A_LIKELIHOOD | STATISTICS | COLUMNS


def entry(key: str, fit: Model | None = None) -> Entry:
    """For an attribute of `statistics` or a table's column, worded for this fit."""
    level = wording.percent(0.95 if fit is None else fit.spec.confidence)
    special = _OF_A_LIKELIHOOD.get(key) or _ON_THE_LINK.get(key)
    if special and fit is not None and isinstance(fit.estimates, Generalized):
        words = fit.estimates.words._asdict()
        words |= {name.title(): text.capitalize() for name, text in words.items()}
        t = "z" if math.isinf(fit.uncertainty.df) else "t"
        return Entry(*(text.format(level=level, t=t, **words) for text in special))
    if fit is not None and isinstance(fit.estimates, RobustEstimates) and key in _OF_A_ROBUST_FIT:
        return _OF_A_ROBUST_FIT[key]
    if fit is not None and isinstance(fit.estimates, RidgeEstimates) and key == "estimate":
        return Entry("Estimate", "Shrunk towards zero, to predict better.")
    if fit is not None and fit.design.formula.absorbed and key in _WITH_ABSORBED:
        return _WITH_ABSORBED[key]
    if fit is not None and not fit.design.formula.has_constant and key in _WITHOUT_INTERCEPT:
        return _WITHOUT_INTERCEPT[key]
    return Entry(*(text.format(level=level) for text in _ALL[key]))


def statistics_of(fit: Model) -> list[str]:
    """The keys of the statistics that this fit has."""
    if isinstance(fit.estimates, Generalized):
        binary = fit.estimates.binary
        return ["n", "rank", *(key for key in _OF_A_LIKELIHOOD if not (binary and key == "dispersion"))]
    if isinstance(fit.estimates, RobustEstimates):
        return ["n", "rank", "df_residual", *_OF_A_ROBUST_FIT, "f", "f_p_value"]
    if isinstance(fit.estimates, RidgeEstimates):
        return ["n", "rank", *_OF_RIDGE, "r_squared"]
    return [key for key in STATISTICS if key != "within_r_squared" or fit.design.formula.absorbed]


def headline_of(fit: Model) -> list[str]:
    """The few that sum the fit up. The last two are its overall test, if it has one."""
    if isinstance(fit.estimates, Generalized):
        second = "deviance" if fit.estimates.binary else "dispersion"
        return ["deviance_explained", second, "chi_square", "f_p_value"]
    if isinstance(fit.estimates, RidgeEstimates):
        return list(_OF_RIDGE)
    second = "within_r_squared" if fit.design.formula.absorbed else "adj_r_squared"
    return ["r_squared", second, "sigma", "f", "f_p_value"]


def in_a_sentence(key: str) -> str:
    name = entry(key).name
    return name[0].lower() + name[1:] if name.endswith(("error", " R²", "loss")) else name


def headings(keys: Iterable[str], fit: Model | None = None) -> dict[str, str]:
    """Key → name, for `DataFrame.rename`. Keys that the glossary lacks are left out."""
    return {key: entry(key, fit).name for key in keys if key in _ALL}


def explanations(keys: Iterable[str], fit: Model | None = None) -> dict[str, str]:
    """Name → meaning."""
    return dict(entry(key, fit) for key in keys if key in _ALL)


def formatted(key: str, value: float) -> str:
    """A value of this statistic or column, with the digits that it deserves."""
    if key.startswith("p_") or key == "f_p_value":
        return wording.p_value(value)
    if key in ("n", "rank", "df", "df_residual", "replicates"):
        return f"{int(value):,}"
    if key in ("aic", "bic", "log_likelihood") and abs(value) < float("inf"):
        return f"{value:,.2f}"  # only their differences matter, however large they are
    return wording.number(value)
