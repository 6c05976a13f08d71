import pytest

from regress.design.formula import parse_formula, term_text
from regress.ui.model import edits


def terms(formula):
    """As they come back from the formula's text, which is all that the Spec keeps."""
    return {frozenset(term) for term in parse_formula(formula.text).terms}


def same(formula, text):
    expected = parse_formula(text)
    return (formula.response, formula.intercept, terms(formula)) == (
        expected.response,
        expected.intercept,
        terms(expected),
    )


@pytest.mark.parametrize("form", edits.forms("x"))
def test_every_form_reads_back_and_can_be_undone(form):
    start = parse_formula("y ~ `a b` * g + z")
    changed = parse_formula(edits.with_form(start, "a b", form).text)
    assert edits.form_of(changed, "a b") == form
    assert same(edits.with_form(changed, "a b", edits.AS_IT_IS), start.text)


def test_a_square_joins_the_interactions_too():
    assert same(edits.with_form(parse_formula("y ~ x * g"), "x", "x and x²"), "y ~ poly(x, 2, raw=TRUE) * g")


def test_covariates_come_and_go_with_all_their_terms():
    formula = parse_formula("y ~ log(a) * b + I(c/b)")
    assert edits.form_of(formula, "c") == edits.AS_TYPED
    assert same(edits.with_covariates(formula, ["a", "c", "d"]), "y ~ log(a) + c + d")


def test_a_covariate_becomes_the_response():
    assert same(edits.with_response(parse_formula("log(y) ~ a * b"), "a"), "a ~ y + b")
    assert same(edits.with_response(parse_formula("a ~ y + b"), "y"), "y ~ a + b")
    assert same(edits.with_response(parse_formula("y ~ a"), "b"), "b ~ a")
    assert same(edits.with_response(parse_formula("diff(y) ~ 0 + a"), "a"), "a ~ 1")


def test_interactions_keep_their_hierarchy():
    formula = parse_formula("y ~ a + b + c")
    offered = {term_text(term): term for term in edits.possible_interactions(formula, None)}
    full = edits.with_interactions(formula, [offered["a:b:c"]])
    assert same(full, "y ~ a * b * c")
    assert same(
        edits.with_interactions(full, [offered[text] for text in ("a:c", "b:c", "a:b:c")]),
        "y ~ a * c + b * c",
    )


def test_many_covariates_offer_only_the_pairs_of_one():
    formula = parse_formula("y ~ " + " + ".join(f"x{j}" for j in range(300)))
    assert len(edits.possible_interactions(formula, "x7")) == 299
