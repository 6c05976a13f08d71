"""The first-guess model takes measurements, and nothing that gives the response away."""

import numpy as np
import pandas as pd
import pytest

import regress

ROWS = np.arange(120)


@pytest.fixture
def frame():
    a, b, e = np.random.default_rng(0).uniform(1, 9, (3, len(ROWS)))
    return pd.DataFrame({"a": a, "b": b, "wage": a + b + e})


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Student", ROWS % 40 + 1),
        ("provnum", 30_001 + ROWS * 7 % 54),
        ("code", ROWS % 30 * 10),
        ("schid", ROWS % 17),
        ("schoolNR", ROWS % 17),
        ("zip code", 10_000 + ROWS % 25),
        ("anything", ROWS // 4 + 1),
        ("anything", ROWS),
    ],
)
def test_a_code_is_neither_the_response_nor_a_covariate(frame, name, values):
    assert regress.suggest(frame.assign(**{name: values})).formula == "wage ~ a + b"


@pytest.mark.parametrize("name", ["acid", "lipid", "paid", "num_rooms", "amino", "age"])
def test_a_whole_number_whose_name_only_resembles_a_code_is_kept(frame, name):
    frame.insert(0, name, ROWS * 7 % 31)
    assert regress.suggest(frame).formula == f"wage ~ {name} + a + b"


def test_a_year_is_only_a_covariate_and_numbered_blocks_are_a_category(frame):
    frame = frame.assign(year=1990 + ROWS % 20, block=ROWS % 3 + 1)
    assert regress.suggest(frame).formula == "wage ~ a + b + year + factor(block)"


@pytest.mark.parametrize(
    "made",
    [
        lambda f: np.log(f.wage).round(3),
        lambda f: (f.wage * 2.54).round(2),
        lambda f: f.wage**2,
        lambda f: f.wage - f.a,
        lambda f: f.wage / f.b,
        lambda f: (f.wage > 14) * 1,
        lambda f: pd.cut(f.wage, 4).astype(str),
        lambda f: f.a + 2 * f.b,
        lambda f: np.log(f.a).astype("float32"),
        lambda f: f.b**2,
    ],
)
def test_copies_and_exact_combinations_are_left_out(frame, made):
    frame.insert(2, "made", made(frame))
    assert regress.suggest(frame).formula == "wage ~ a + b"


def test_a_full_set_of_dummies_loses_its_last(frame):
    frame = frame.join(pd.get_dummies(pd.Series(list("pqr") * 40), dtype=int))
    assert regress.suggest(frame).formula == "wage ~ a + b + p + q"


def test_a_close_calibration_and_a_large_effect_are_not_copies(frame):
    assert regress.suggest(frame[["a"]].assign(y=frame.a + 1e-4 * frame.b)).formula == "y ~ a"
    assert (
        regress.suggest(frame.assign(on=ROWS % 2).eval("wage = wage + 99 * on")).formula
        == "wage ~ a + b + on"
    )


def test_gaps_in_different_rows_do_not_add_up(frame):
    frame = frame.assign(a=frame.a.mask(ROWS < 30), b=frame.b.mask(ROWS >= 90))
    assert regress.suggest(frame).formula == "wage ~ a"


def test_anything_but_a_frame_is_refused():
    with pytest.raises(regress.RegressError, match="DataFrame"):
        regress.suggest("wages.csv")


def test_columns_that_were_computed_from_earlier_ones_are_no_response(frame):
    frame.insert(0, "female", ROWS % 2)
    derived = frame.assign(lwage=np.log(frame.wage), asq=frame.a**2, femb=frame.female * frame.b)
    assert regress.suggest(derived).formula.startswith("wage ~ female + a + b")


def test_a_counter_that_has_lost_rows_is_still_no_response(frame):
    kept = frame.assign(t=ROWS + 1)[np.random.default_rng(0).random(len(ROWS)) < 0.7]
    assert regress.suggest(kept).formula == "wage ~ a + b + t"
