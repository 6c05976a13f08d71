"""The terms worth offering to a search: a model's own, and the columns that it does not use."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regress.design.formula import parse_formula, term_text
from regress.design.levels import is_category
from regress.design.notation import quote_name, write
from regress.design.suggest import MOST_LEVELS
from regress.inference.fit import Fit
from regress.inference.selection.search import MOST_EXACT_TERMS
from regress.inference.selection.term_spaces import missing_margins
from regress.limits import limit
from regress.tables import identifier_columns


def term_pool(fit: Fit) -> dict[str, bool]:
    """Each term as typed, and whether to search it by default.

    Unused columns are in by default if they cost no rows, while the search stays exact and the rows are
    at least twice the coefficients.
    """
    design, spec = fit.design, fit.spec
    formula, frame = design.formula, design.frame
    pool = dict.fromkeys(map(term_text, [*formula.terms, *missing_margins(design.layout)]), True)
    barred = {*formula.response_columns, *formula.absorbed, spec.label, *frame.attrs.get("unsettled", ())}
    taken = {*formula.covariate_columns, *design.weighting_columns, *identifier_columns(frame)}
    taken.update(fit.uncertainty.columns)
    absorbed = fit.estimates.whole_rank - fit.estimates.rank
    columns, terms = design.n // 2 - design.layout.width - absorbed, MOST_EXACT_TERMS - len(pool)
    for name in frame.columns:
        if name in barred or quote_name(name) in pool:
            continue
        width = _width(fit, name) if terms > 0 and name not in taken else 0
        pool[quote_name(name)] = suggested = 0 < width <= min(columns, MOST_LEVELS)
        columns, terms = columns - suggested * width, terms - suggested
    return pool


def _width(fit: Fit, name: str) -> int:
    """How many columns it would add; none if it is constant, or unusable in some row."""
    values = fit.design.column(name)
    if values.hasnans:
        return 0
    if is_category(values):
        return values.nunique() - 1
    return int(values.min() < values.max() and (values.dtype.kind != "f" or np.isfinite(values).all()))


def pool_formula(fit: Fit, terms: Sequence[str], pairs: bool) -> str:
    """The fit's response on these terms, and with `pairs` on each product of two with no column shared."""
    own = fit.design.formula
    formula = parse_formula(f"{write(own.response)} ~ {' + '.join(terms)}")
    if not pairs:
        return replace(own, terms=formula.terms).text
    mains = [term[0] for term in formula.terms if len(term) == 1]
    products = ((a, b) for a, b in itertools.combinations(mains, 2) if not set(a.columns) & set(b.columns))
    enough_to_refuse = itertools.islice(products, limit("REGRESS_MAX_MODEL_COLUMNS"))
    return replace(own, terms=(*formula.terms, *enough_to_refuse)).text
