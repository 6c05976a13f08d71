"""What each picker does to a formula, and how a formula shows in the pickers."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import replace

from regress.design.formula import Factor, Formula, Term
from regress.design.notation import derivation
from regress.design.syntax import Call, Chain, Name, Node, Number

AS_IT_IS = "as it is"
CATEGORY = "category"
AS_TYPED = "as typed"
MOST_FOR_ALL_PAIRS = 25
MOST_FOR_ALL_TRIPLES = 7


def transforms(name: str) -> dict[str, Node]:
    x = Name(name)
    return {
        AS_IT_IS: x,
        **{function: Call(function, (x,)) for function in ("log", "log10")},
        "log(1 + x)": Call("log1p", (x,)),
        "square root": Call("sqrt", (x,)),
        "1/x": Call("I", (Chain(Number(1.0), (("/", x),)),)),
    }


def forms(name: str) -> dict[str, tuple[Factor, ...]]:
    """The ways in which a number can enter a model."""
    x = Name(name)
    return {
        **{label: (Factor(node),) for label, node in transforms(name).items()},
        "x and x²": (Factor(x, "poly", 2, raw=True),),
        "x, x² and x³": (Factor(x, "poly", 3, raw=True),),
        **{f"orthogonal polynomial, degree {degree}": (Factor(x, "poly", degree),) for degree in range(2, 6)},
        **{f"spline, {df} degrees of freedom": (Factor(x, "ns", df),) for df in (4, 6)},
        CATEGORY: (Factor(x, "factor"),),
    }


def form_of(formula: Formula, name: str) -> str:
    own = {factor for factor in formula.factors if name in factor.columns}
    return next((label for label, factors in forms(name).items() if set(factors) == own), AS_TYPED)


def response_form(formula: Formula) -> str:
    known = transforms(formula.response_columns[0])
    return next((label for label, node in known.items() if node == formula.response), AS_TYPED)


def with_response(formula: Formula | None, name: str) -> Formula:
    """A covariate that becomes the response changes places with it, so a change of mind loses neither."""
    if formula is None:
        return Formula(Name(name), ())
    terms = [term for term in formula.terms if name not in _columns(term)]
    if len(terms) < len(formula.terms):
        place = next(at for at, term in enumerate(formula.terms) if name in _columns(term))
        earlier = [(Factor(Name(each)),) for each in formula.response_columns if not derivation(each)]
        terms = _distinct([*terms[:place], *earlier, *terms[place:]])
    absorbed = tuple(each for each in formula.absorbed if each != name and terms)
    return Formula(Name(name), tuple(terms), formula.has_constant or not terms, absorbed=absorbed)


def with_covariates(formula: Formula, names: Sequence[str]) -> Formula:
    wanted = set(names)
    added = wanted - set(formula.covariate_columns)  # one that was absorbed stops being so
    formula = formula.absorbing(name for name in formula.absorbed if name not in added)
    # Taking `b` out of I(a/b) leaves `a` chosen, so it comes back as a term of its own.
    kept = [term for term in formula.terms if wanted.issuperset(_columns(term))]
    present = {name for term in kept for name in _columns(term)}
    return _with_terms(formula, [*kept, *((Factor(Name(name)),) for name in names if name not in present)])


def with_form(formula: Formula, name: str, form: str) -> Formula:
    """The new form takes the old one's place, in interactions too."""
    terms: list[Term] = []
    for term in formula.terms:
        choices = [forms(name)[form] if factor.columns == [name] else (factor,) for factor in term]
        terms += [tuple(dict.fromkeys(product)) for product in itertools.product(*choices)]
    if not any(factor.columns == [name] for term in terms for factor in term):
        terms += [(factor,) for factor in forms(name)[form]]
    return _with_terms(formula, terms)


def interactions(formula: Formula) -> list[Term]:
    return [term for term in formula.terms if len(term) > 1]


def possible_interactions(formula: Formula, focus: str | None) -> list[Term]:
    """Those in the model first. Among many covariates, only the pairs with `focus` are offered."""
    factors = formula.factors
    if len(factors) <= MOST_FOR_ALL_PAIRS:
        offered = list[Term](itertools.combinations(factors, 2))
    else:
        offered = [(a, b) for a in factors if focus in a.columns for b in factors]
    offered += itertools.combinations(factors, 3) if len(factors) <= MOST_FOR_ALL_TRIPLES else []
    offered = [term for term in offered if len(set(_columns(term))) == len(_columns(term))]
    return _distinct([*interactions(formula), *offered])


def with_interactions(formula: Formula, chosen: Sequence[Term]) -> Formula:
    """A new interaction brings its lower-order terms, and one that goes takes those that contain it."""
    before = interactions(formula)
    gone = [set(term) for term in before if term not in chosen]
    terms = [term for term in formula.terms if not any(other <= set(term) for other in gone)]
    for term in (term for term in chosen if term not in before):
        terms += [part for size in range(len(term)) for part in itertools.combinations(term, size + 1)]
    return _with_terms(formula, terms)


def _with_terms(formula: Formula, terms: Iterable[Term]) -> Formula:
    return replace(formula, terms=tuple(sorted(_distinct(terms), key=len)))


def _distinct(terms: Iterable[Term]) -> list[Term]:
    seen: dict[frozenset[Factor], Term] = {}
    for term in terms:
        seen.setdefault(frozenset(term), term)
    return list(seen.values())


def _columns(term: Term) -> list[str]:
    return [name for factor in term for name in factor.columns]
