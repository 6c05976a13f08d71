"""A fit as plain text. Each section is printed as soon as it is ready."""

import re
import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import pandas as pd

from regress import wording
from regress.wording import number, p_equals

if TYPE_CHECKING:
    from regress.diagnosis.doubts import Doubts
    from regress.diagnosis.finding import Finding
    from regress.diagnosis.monitoring.result import Checked
    from regress.inference.estimation.likelihood_statistics import LikelihoodStatistics
    from regress.inference.fit import Fit
    from regress.inference.imputing.imputation import Imputation
    from regress.tables import Table

_FLAGS = {
    "data": "--missing COLUMN=CODE, --drop-duplicates, and those for reading the file.",
    "missing": "--impute, --none COLUMN, --fill COLUMN.",
}
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """A column's name can neither send the terminal commands nor break a narrow output encoding."""
    encoding = sys.stdout.encoding or "utf-8"
    return (
        _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)
        .encode(encoding, "backslashreplace")
        .decode(encoding)
    )


def sections(
    table: "Table", fit: "Fit", crosscheck: bool, imputation: "Imputation | None" = None
) -> Iterator[str]:
    from regress.diagnosis.doubts import Doubts
    from regress.diagnosis.findings import diagnose

    rows = f"{fit.design.rows_used:,} of {len(fit.design.unfiltered):,} rows in use"
    yield f"{fit.spec.formula}\n{table.name}: {'; '.join([rows, *fit.settings('excluded')])}"
    findings = diagnose(fit)
    yield _coefficients(fit, Doubts.of(findings))
    yield _statistics(fit)
    if fit.spec.family != "gaussian" and len(averages := fit.average_effects()):
        unit = "probability" if fit.spec.family == "binomial" else "count"
        headings = {"estimate": f"Average effect on the {unit}", "conf_low": "Lower", "conf_high": "Upper"}
        yield _aligned({name: averages[key].map(number) for key, name in headings.items()})
    if len(fit.vif):
        vif = fit.vif
        yield _aligned(
            {"VIF": vif["vif"].map(number), "df": vif["df"], "SE inflation": vif["se_inflation"].map(number)}
        )
    if notes := [*table.notes, *fit.notes]:
        yield "Notes\n" + "\n".join(_paragraph(note, "  - ") for note in notes)
    yield "Findings\n" + "\n".join(_findings(fit, findings))
    if imputation is not None:
        yield _imputed(fit, imputation)
    if crosscheck:
        yield _paragraph(fit.crosscheck().summary, "Cross-check: ")


def checked_text(table: "Table", checked: "Checked") -> str:
    lines = [checked.fit.spec.formula, f"{table.name}: {checked.verdict}.", ""]
    lines.append("; ".join(f"{name} {value}" for name, _, value in checked.figures))
    if notes := [*table.notes, *checked.notes]:
        lines += ["", "Notes", *(_paragraph(note, "  - ") for note in notes)]
    return "\n".join([*lines, "", "Findings", *(line for one in checked.findings for line in _finding(one))])


def _coefficients(fit: "Fit", doubts: "Doubts") -> str:
    from regress.inference.describing.glossary import entry

    table, level = fit.coefficients, wording.percent(fit.spec.confidence)
    precise, limits = table.map(number, digits=6), table[["conf_low", "conf_high"]]
    ratios = {}
    if fit.spec.family != "gaussian":  # the limits shown are then the ratio's
        ratios, limits = {entry("ratio", fit).name: fit.ratios["ratio"].map(number)}, fit.ratios.iloc[:, 1:]
    if "tests" in fit.estimates.unsupported:
        return _aligned({"Estimate": precise["estimate"]})
    return _aligned(
        {
            "Estimate": precise["estimate"],
            "Std. error": precise["std_error"],
            entry("t", fit).name: table["t"].map(number),
            "p": doubts.marked(table["p_value"].map(wording.p_value), " "),
            **ratios,
            f"Lower {level}": limits.iloc[:, 0].map(number),
            f"Upper {level}": limits.iloc[:, 1].map(number),
        }
    ) + (f"\n{_paragraph(doubts.note, '')}" if doubts else "")


def _imputed(fit: "Fit", imputation: "Imputation") -> str:
    table, level = imputation.table, wording.percent(fit.spec.confidence)
    columns: dict[str, pd.Series | Sequence[str]] = {
        "Estimate": table["estimate"].map(number, digits=6),
        "Std. error": table["std_error"].map(number, digits=6),
        "p": table["p_value"].map(wording.p_value),
        f"Lower {level}": table["conf_low"].map(number),
        f"Upper {level}": table["conf_high"].map(number),
    }
    notes = (_paragraph(note, "  - ") for note in imputation.notes)
    return "\n".join(["With the gaps imputed", _aligned(columns), *notes])


def _statistics(fit: "Fit") -> str:
    from regress.inference.estimation.likelihood_statistics import LikelihoodStatistics

    s = fit.statistics
    lines = _of_a_likelihood(s) if isinstance(s, LikelihoodStatistics) else _of_squares(fit)
    if not (fit.estimates.exact or pd.isna(s.aic)):
        lines.append(
            f"Log-likelihood {number(s.log_likelihood, 5)}, AIC {number(s.aic, 5)}, BIC {number(s.bic, 5)}"
        )
    return "\n".join(lines)


def _of_a_likelihood(s: "LikelihoodStatistics") -> list[str]:
    deviance = f"Deviance {number(s.deviance, 5)} on {s.df_residual:,} df, from {number(s.null_deviance, 5)}"
    test = f"Chi-squared {number(s.chi_square)} on {s.df_model:,} df, {p_equals(s.f_p_value)}"
    dispersion = "" if pd.isna(s.dispersion) else f"; dispersion {number(s.dispersion)}"
    return [deviance + dispersion, *[test] * (not pd.isna(s.chi_square))]


def _of_squares(fit: "Fit") -> list[str]:
    from regress.inference.describing.glossary import entry, headline_of

    s = fit.statistics
    if "tests" in fit.estimates.unsupported:
        return [f"{entry(key, fit).name} {number(getattr(s, key))}" for key in headline_of(fit)]
    r_squared = "R-squared" if s.centred else "Uncentred R-squared"
    lines = [
        f"{r_squared} {number(s.r_squared)}, adjusted {number(s.adj_r_squared)}"
        + (f", within {number(s.within_r_squared)}" if fit.design.formula.absorbed else ""),
        f"Residual SD {number(s.sigma)} on {s.df_residual:,} df",
    ]
    if not pd.isna(s.f):
        df = "by permutation" if pd.isna(s.f_df) else f"on {s.df_model:,} and {round(s.f_df, 1):,.12g} df"
        lines.append(f"F {number(s.f)} {df}, {p_equals(s.f_p_value)}")
    return lines


def _findings(fit: "Fit", findings: "list[Finding]") -> Iterator[str]:
    from regress.diagnosis.findings import checks_for

    for finding in findings:
        yield from _finding(finding)
        if finding.level == "matters" and finding.remedies:
            yield _paragraph("; ".join(remedy.label for remedy in finding.remedies) + ".", " " * 11 + "Try: ")
        elif finding.level == "matters":
            yield _paragraph(checks_for(fit)[finding.check].no_remedy, " " * 11)
        if finding.level == "matters" and finding.check in _FLAGS:
            yield _paragraph(_FLAGS[finding.check], " " * 11 + "Flags: ")


def _finding(finding: "Finding") -> Iterator[str]:
    yield _paragraph(f"{finding.check.title()}: {finding.title}.", f"  {finding.level:<9}")
    if finding.level != "clear":
        yield _paragraph(f"{finding.seen} {finding.consequence}", " " * 11)


def _aligned(columns: "dict[str, pd.Series | Sequence[str]]") -> str:
    with pd.option_context("display.unicode.east_asian_width", True, "display.max_colwidth", None):
        return pd.DataFrame(columns).to_string(col_space=10)


def _paragraph(text: str, lead: str) -> str:
    """Wrapped for a terminal; one line for a pipe, so that grep finds whole sentences."""
    width = min(shutil.get_terminal_size().columns, 110) if sys.stdout.isatty() else sys.maxsize
    return textwrap.fill(
        text, width, initial_indent=lead, subsequent_indent=" " * len(lead), break_long_words=False
    )
