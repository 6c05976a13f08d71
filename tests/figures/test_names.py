import html

import pytest

from regress.figures.names import abbreviated, wrapped_names

QUESTIONS = [f"customer_satisfaction_survey_question_{k:02d}_score" for k in range(30)]
WAVES = [f"household_panel_{wave}_net_monthly_income_{who}_in_euros" for wave in "ab" for who in ("m", "f")]


@pytest.mark.parametrize("most", [10, 16, 26])
def test_names_with_one_prefix_keep_the_part_that_differs(most):
    for k, label in enumerate(abbreviated(QUESTIONS, most)):
        assert len(label) <= most and f"{k:02d}" in label and label.startswith("cus")


@pytest.mark.parametrize("names", [WAVES, ["x" * 40, "x" * 41, "x" * 42], ["", "a", "a"], []])
def test_different_names_never_share_a_label(names):
    assert len(set(abbreviated(names, 12))) == len(set(names))


def test_wrapping_breaks_between_words_and_keeps_markup_as_text():
    assert wrapped_names(QUESTIONS[:1], 26, 2) == ["customer_satisfaction_<br>survey_question_00_score"]
    (label,) = wrapped_names(["<b>bold</b>" * 4], 15, 4)
    assert "<b>" not in label and html.unescape(label.replace("<br>", "")) == "<b>bold</b>" * 4
