import pytest
from hypothesis import given
from hypothesis import strategies as st

from regress.labs.controls import SEED, Choice, Dragged, Ladder, Slider, next_seed
from tests.labs.lessons import SCENES

ROWS, NOISE = Slider("n", "Rows", 5, 50, 5, 20), Slider("noise", "Noise", 0.2, 2.0, 0.1, 1.0)
SIZE, PLACES = Ladder("size", "Rows", (10, 20, 40), 20), Dragged("line", "Line", 2, 3)
CONTROLS = [control for _, scene in SCENES.values() for control in scene.inputs]


@pytest.mark.parametrize(
    ("control", "text", "value"),
    [
        (ROWS, None, 20),
        (ROWS, "31", 30),
        (ROWS, "1e300", 50),
        (ROWS, "-4", 5),
        (ROWS, "many", 20),
        (NOISE, "nan", 1.0),
        (NOISE, "0.71", 0.7),
        (SIZE, "1e300", 40),
        (SIZE, "-1e300", 10),
        (SIZE, "12", 10),
        (Choice("fault", "Fault", {"a": "A", "b": "B"}), "c", "a"),
        (PLACES, "0.1_0.2_7_-1", ((0.1, 0.2), (1, 0))),
        (PLACES, "0.1_0.2", ()),
        (PLACES, "0.1_0.2_0.3_0.4_0.5", ()),
        (PLACES, "0.1_0.2_nan_0.4", ()),
        (PLACES, "_".join("1" * 8), ()),
    ],
)
def test_a_value_from_the_address_is_brought_into_range(control, text, value):
    assert control.read(text) == value
    assert type(control.read(text)) is type(value)


@given(st.text() | st.floats().map(str) | st.integers().map(str))
def test_whatever_is_read_survives_the_address(text):
    for control in CONTROLS:
        value = control.read(text)
        assert control.read(control.write(value)) == value


def test_every_default_is_a_stop_of_its_slider():
    assert all(each.read(None) == each.default for each in CONTROLS if isinstance(each, Slider | Ladder))


def test_the_last_seed_is_followed_by_the_first():
    assert next_seed(SEED.high) == 0
