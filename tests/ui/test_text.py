import pytest

from regress.ui.text import message
from regress.wording import signed


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("-1.5 (-2.1 to -∞)", "−1.5 (−2.1 to −∞)"),
        ("-9.370e-06", "−9.370e−06"),
        ("1970-01-01, rows 3-7, utf-8, --host", "1970-01-01, rows 3-7, utf-8, --host"),
    ],
)
def test_only_a_minus_becomes_a_minus_sign(text, shown):
    assert signed(text) == shown


def test_the_users_own_text_keeps_its_hyphens():
    assert message("`-999` is -3 SDs out") == "`-999` is −3 SDs out"
