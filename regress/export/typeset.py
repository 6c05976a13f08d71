"""The coefficient table as Markdown and as LaTeX."""

import re

import pandas as pd

from regress import wording
from regress.diagnosis.doubts import MARK, Doubts
from regress.diagnosis.findings import diagnose
from regress.export.paper.labels import coefficient_labels
from regress.export.tables import readable
from regress.inference.covariances import ESTIMATE_COLUMNS
from regress.inference.estimation.likelihood_statistics import LikelihoodStatistics
from regress.inference.estimation.statistics import Statistics
from regress.inference.fit import Fit

# Marks, tags, mathematics, and what GitHub turns into links, mentions and emoji.
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&$~^@#]|:(?=//|\w+:)|(?<=www)\.")
_SYMBOLS = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ≤≥≠≈∞"
_SYMBOL_NAMES = """alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma
    tau upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega
    leq geq neq approx infty"""
_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {character: "{" + character + "}" for character in "[]*-"}  # no argument to \\, and no dashes
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': "''",
        "–": "--",
        MARK: r"\dag{}",
    }
    # pdfLaTeX stops at these in text, and they are common in the names of measurements.
    | {letter: f"$\\{name}$" for letter, name in zip(_SYMBOLS, _SYMBOL_NAMES.split(), strict=True)}
    | {"−": "$-$", "×": r"$\times$", "→": r"$\to$", "†": r"$\dagger$", "√": r"$\surd$"}
    | {raised: f"$^{digit}$" for digit, raised in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")}
)


def markdown(fit: Fit) -> str:
    doubts = Doubts.of(diagnose(fit))
    table = readable(fit.coefficients[ESTIMATE_COLUMNS], fit, doubts)
    rows = [["Term", *table.columns], *([as_markdown(name), *cells] for name, *cells in table.itertuples())]
    first, *widths = (max(3, *map(len, column)) for column in zip(*rows, strict=True))
    rows.insert(1, [":".ljust(first, "-"), *(":".rjust(width, "-") for width in widths)])
    lines = [" | ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows]
    return "".join(f"| {line} |\n" for line in lines) + f"\n{as_markdown(_footnote(fit, doubts))}\n"


def latex(fit: Fit) -> str:
    """Needs the booktabs package."""
    doubts = Doubts.of(diagnose(fit))
    table = readable(fit.coefficients[ESTIMATE_COLUMNS], fit, doubts)
    heads = [f"${head}$" if len(head) == 1 else as_latex(head) for head in table.columns]
    table.index = pd.Index(coefficient_labels(fit))
    rows = [[as_latex(name), *map(_latex_number, cells)] for name, *cells in table.itertuples()]
    footnote = as_latex(_footnote(fit, doubts))
    lines = [
        r"% Needs \usepackage{booktabs}",
        r"\begin{table}[htbp]",
        r"\centering",
        rf"\caption{{Coefficients. {footnote}}}",
        rf"\begin{{tabular}}{{l{'r' * len(heads)}}}",
        r"\toprule",
        " & ".join(["Term", *heads]) + r" \\",
        r"\midrule",
        *(" & ".join(row) + r" \\" for row in rows),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _footnote(fit: Fit, doubts: Doubts) -> str:
    statistics = fit.statistics
    choices = [f"standard errors: {fit.uncertainty.label}", *fit.settings("errors", "excluded", "references")]
    facts = [
        f"Response: {fit.design.response_label}",
        wording.count(statistics.n, "row"),
        *_goodness(statistics),
        *map(wording.unfenced, choices),
    ]
    return f"{'; '.join(facts)}. {wording.unfenced(doubts.note)}".rstrip()


def _goodness(statistics: Statistics) -> list[str]:
    if isinstance(statistics, LikelihoodStatistics):
        return [
            f"deviance {wording.number(statistics.deviance)}, from {wording.number(statistics.null_deviance)}"
        ]
    return [
        f"{'' if statistics.centred else 'uncentred '}R² {wording.number(statistics.r_squared, 3)}",
        f"residual SD {wording.number(statistics.sigma)}",
    ]


def one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def as_markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", one_line(text))


def as_latex(text: str) -> str:
    return one_line(text).translate(_LATEX)


def _latex_number(text: str) -> str:
    if text == wording.UNDEFINED:
        return "--"
    text = re.sub(r"e([+-]\d+)", lambda match: rf" \times 10^{{{int(match[1])}}}", text)
    return "$" + text.replace(",", "{,}").replace("∞", r"\infty").replace(MARK, r"^\dagger") + "$"
