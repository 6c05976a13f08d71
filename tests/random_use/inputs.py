"""What the random user uploads and types: mostly sense, and now and then a slip."""

import numpy as np
import pandas as pd

from regress.analysis import Analysis
from regress.design.notation import quote_name
from regress.design.spec import Spec
from regress.tables import Preparation, Step, read_table
from tests.support import EXAMPLES, PITFALLS

FORMULAS = (
    *("{y} ~ .", "{y} ~ 1", "{y} ~ {a}", "{y} ~ {a} + {b}", "{y} ~ {a} * {b}", "{y} ~ {a}:{b}"),
    *("log({y}) ~ {a} + {b}", "sqrt({y}) ~ log({a}) + {b}", "I(1/{y}) ~ {a}", "I({y}/{a}) ~ {b}"),
    *("{y} ~ 0 + {a} + {b}", "{y} ~ poly({a}, 3) + {b}", "{y} ~ ({a} + {b} + {c})^2", "{y} ~ . - {a}"),
    *("{y} ~ factor({a}) + {b}", "{y} ~ {a} + I(2 * {a})", "{y} ~ {a} + I({a}^2) + I({b}/{c})"),
    *("{y} ~ poly({a}, 2, raw=TRUE) * {b}", "{y} ~ exp({a})", "{y} ~ 0"),
    *("{y} ~ {a} | {b}", "{y} ~ {a} | {b} + {c}", "{y} ~ ns({a}, 3) + {b}", "I({y} > 2) ~ {a} + {b}"),
    *("diff({y}) ~ diff({a})", "{y} ~ lag({y}) + {a}", "{y} ~ {a} + trend() + season(4)"),
    *("{y} ~ trend({a}) + season({a})", "{y} ~ {a} + offset(log({b}))"),
)
SLIPS = ("", " ", "{y} ~", "~ {a}", "{y} ~ nothing", "{y} ~ log(", "{y} = {a}", "{y} ~ {y}", "<b>é</b> $x$")
HYPOTHESES = ("{a} = 0", "{a} = {b}", "{a} + 2 * {b} = 1\n{c}", "{a} = 0\n{a} = 1", "0 = 0", "{a} * {b}")
EXPRESSIONS = ("{a} / {b}", "log({a})", "{a} > 2", "lag({a})", 'ifelse({a} > 2, "high", "low")', "{y} * 2")
NEW_OPTIONS = ("1 / {a}", "1 / {a}^2", "-999", "0", "1", "NA", "nothing", ";", "latin-1")


_FILLED = Preparation(steps=(Step("fill_down", ("rain (mm)",)),))
_IN_TIME = {"order": "month", "unit": "farm"}
# Models of `panel` that take many right clicks in a row to reach, each with a page that has much to work.
STARTS = {
    "logistic": ("model", Spec("sold ~ dose + soil", family="binomial")),
    "Poisson": ("diagnostics", Spec("pests ~ dose + offset(log(area))", family="poisson", cluster="farm")),
    "absorbed": ("robustness", Spec("crop ~ dose + area | farm + month", cluster="farm", focus="dose")),
    "to mend": ("diagnostics", Spec("crop ~ dose + area + soil")),
    "gaps": ("diagnostics", Spec("log(crop) ~ dose + `rain (mm)` | farm", cluster="farm")),
    "steps": ("data", Spec("crop ~ dose + `rain (mm)`", method="robust", preparation=_FILLED)),
    "ridge": ("predict", Spec("log(crop) ~ poly(dose, 3) * soil + area", method="ridge", purpose="predict")),
    "changes": ("predict", Spec("diff(log(crop)) ~ diff(dose) + season(month)", errors="HAR", **_IN_TIME)),
    "paper": ("compare", Spec("crop ~ dose * soil", cluster=("farm", "month"), weights="area")),
}


def columns_of(frame):
    """The response is a number wherever there is one."""
    names = [quote_name(str(name)) for name in frame.columns] or ["x"]
    return [quote_name(str(name)) for name in frame.select_dtypes("number").columns] or names, names


def text(random, frame, templates):
    numbers, names = columns_of(frame)
    y = random.choice(numbers)
    others = [name for name in names if name != y] or names
    a, b, c = (random.choice(others) for _ in range(3))
    return random.choice(SLIPS if random.random() < 0.15 else templates).format(y=y, a=a, b=b, c=c)


def file(random):
    """A name and its bytes."""
    draw = random.random()
    if draw < 0.15:
        return "panel.csv", panel()
    if draw < 0.4:
        return "survey.csv", survey(random.randrange(3))
    if draw < 0.45:
        return random.choice([("empty.csv", b""), ("names.csv", b"x,y\n"), ("one.csv", b"x,y\n1,2\n")])
    path = random.choice(sorted(EXAMPLES.glob("*.csv") if draw < 0.55 else PITFALLS.rglob("*.*")))
    return path.name, path.read_bytes()


def new_rows(random, frame):
    """Rows like the table's own, now and then later in time or short of a column."""
    rows = frame.tail(random.choice([1, 12, 40])).copy()
    for name in rows.select_dtypes("datetime") if random.random() < 0.5 else ():
        rows[name] += pd.DateOffset(years=1)
    lacking = random.sample(list(rows), min(rows.shape[1] - 1, random.choice([0, 0, 1])))
    return "new.csv", rows.drop(columns=lacking).to_csv(index=False).encode()


def start(name):
    page, spec = STARTS[name]
    return page, Analysis(read_table(panel(), name="panel.csv"), spec)


def panel(farms=10, months=24):
    """Farms by month, with gaps, a yes or no, and a count."""
    random, n = np.random.default_rng(0), farms * months
    farm, dose = np.repeat(np.arange(farms), months), random.uniform(1, 9, n)
    month = np.tile(pd.date_range("2020-01-01", periods=months, freq="MS"), farms)
    level = 0.2 * dose + random.normal(0, 0.6, farms)[farm] + random.normal(0, 0.3, n)
    frame = pd.DataFrame(
        {
            "farm": [f"farm {each}" for each in farm],
            "month": month,
            "soil": np.array(["clay", "loam", "sand"])[farm % 3],
            "dose": dose.round(2),
            "area": (area := random.uniform(1, 5, n).round(1)),
            "rain (mm)": np.where(random.random(n) < dose / 18, np.nan, random.gamma(2, 9, n).round(1)),
            "sold": np.where(random.logistic(size=n) < level - 1, "yes", "no"),
            "pests": random.poisson(area * np.exp(level / 2)),
            "crop": np.exp(level).round(2),
        }
    )
    return frame.to_csv(index=False).encode()


def survey(version, n=60):
    """A column of every kind, with gaps. The versions differ in one cell."""
    random = np.random.default_rng(0)
    x, group = random.uniform(1, 9, n), random.choice(["north", "south", "west"], n)
    frame = pd.DataFrame(
        {
            "site": [f"site {row}" for row in range(n)],
            "day": pd.date_range("2020-01-01", periods=n),
            "dose": x.round(2),
            "rain (mm)": np.where(random.random(n) < 0.1, np.nan, random.gamma(2, 9, n).round(1)),
            "grade": random.integers(1, 5, n),
            "region": group,
            "shaded": random.random(n) < 0.5,
            "yield": np.exp(0.3 * x + (group == "west") + random.normal(0, 0.3, n)).round(2),
        }
    )
    frame.loc[[5, 17], "yield"] = np.nan
    frame.loc[30, "yield"] += 25 * version
    return frame.to_csv(index=False).encode()
