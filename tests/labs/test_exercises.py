import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.stats import diagnostic, stattools

import regress
from regress.cli import main
from regress.cli.opening import open_folder
from regress.labs.exercises import Course, exercise, homework, numbered, roster
from tests.support import example_frame


@pytest.fixture(scope="module")
def duncan():
    return regress.fit(example_frame("duncan"), "prestige ~ income + education", label="occupation")


def test_a_textbook_test_sees_each_planted_fault(duncan):
    seen = set()
    for student in numbered(16):
        made = exercise(Course.of(duncan), student)
        peer = smf.ols("prestige ~ income + education", made.table).fit()
        squares = smf.ols("prestige ~ income + education + I(income**2) + I(education**2)", made.table).fit()
        p_values = {
            "linearity": squares.compare_f_test(peer)[1],
            "variance": diagnostic.het_breuschpagan(peer.resid, peer.model.exog, robust=False)[1],
            "normality": stattools.jarque_bera(peer.resid)[1],
            "influence": peer.outlier_test()["bonf(p)"].min(),
        }
        assert p_values[made.finding.check] < 0.05, made.fault
        seen.add(made.finding.check)
    assert len(seen) >= 3


def test_a_table_depends_on_the_name_and_the_seed_alone(duncan):
    ann, bo, _ = (table for _, table in homework(duncan, ["Ann", "Bo"]))
    assert dict(homework(duncan, ["Cy", "Bo"]))["students/002-Bo.csv"].equals(bo)
    assert not ann.equals(bo) and not next(homework(duncan, ["Ann"], seed=2))[1].equals(ann)
    assert ann["income"].tolist() == example_frame("duncan")["income"].tolist()


def test_the_command_writes_tables_that_show_what_the_key_says(tmp_path, capsys):
    example_frame("trees").to_csv(tmp_path / "trees.csv", index=False)
    (tmp_path / "class.txt").write_text("../../Zoë O'Neil\n\n=1+1\n", encoding="utf-8")
    out = tmp_path / "out"
    words = ["exercises", str(tmp_path / "trees.csv"), "log(volume) ~ diameter + height", "--out", str(out)]
    assert main([*words, "--roster", str(tmp_path / "class.txt")]) == 0
    key = pd.read_csv(out / "key.csv")
    assert key["file"].tolist() == ["students/001-Zoë-O-Neil.csv", "students/002-1-1.csv"]
    assert key["student"][1] == "'=1+1"
    for row in key.itertuples():
        first = regress.diagnose(regress.fit(regress.read_table(out / row.file).frame, row.formula))[0]
        assert row.finding.startswith(first.title)
    assert main([*words, "--students", "3"]) == 1
    assert "exists already" in capsys.readouterr().err


def test_refusals():
    with pytest.raises(regress.RegressError, match="twice"):
        roster("Ann\nann ")
    with pytest.raises(regress.RegressError, match="between 1 and"):
        roster("\n")
    with pytest.raises(regress.RegressError, match="least-squares"):
        Course.of(regress.fit(example_frame("births"), "low ~ age", family="binomial"))


def test_a_courses_folder_gives_its_tables_and_projects(tmp_path, duncan):
    example_frame("trees").to_csv(tmp_path / "Week 1.CSV", index=False)
    duncan.save(tmp_path / "week 2.regress")
    (tmp_path / "answers.txt").write_text("a,b\n1,2\n")
    opened = open_folder(tmp_path)
    assert list(opened) == ["Week 1.CSV", "week 2.regress"]
    assert opened["week 2.regress"].spec.formula == duncan.spec.formula
