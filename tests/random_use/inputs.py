"""What the random user uploads and types: mostly sense, and now and then a slip."""

import numpy as np
import pandas as pd

from regress.design.notation import quote_name
from tests.support import EXAMPLES, PITFALLS

FORMULAS = (
    *("{y} ~ .", "{y} ~ 1", "{y} ~ {a}", "{y} ~ {a} + {b}", "{y} ~ {a} * {b}", "{y} ~ {a}:{b}"),
    *("log({y}) ~ {a} + {b}", "sqrt({y}) ~ log({a}) + {b}", "I(1/{y}) ~ {a}", "I({y}/{a}) ~ {b}"),
    *("{y} ~ 0 + {a} + {b}", "{y} ~ poly({a}, 3) + {b}", "{y} ~ ({a} + {b} + {c})^2", "{y} ~ . - {a}"),
    *("{y} ~ factor({a}) + {b}", "{y} ~ {a} + I(2 * {a})", "{y} ~ {a} + I({a}^2) + I({b}/{c})"),
    *("{y} ~ poly({a}, 2, raw=TRUE) * {b}", "{y} ~ exp({a})", "{y} ~ 0"),
)
SLIPS = ("", " ", "{y} ~", "~ {a}", "{y} ~ nothing", "{y} ~ log(", "{y} = {a}", "{y} ~ {y}", "<b>é</b> $x$")
HYPOTHESES = ("{a} = 0", "{a} = {b}", "{a} + 2 * {b} = 1\n{c}", "{a} = 0\n{a} = 1", "0 = 0", "{a} * {b}")
NEW_OPTIONS = ("1 / {a}", "1 / {a}^2", "-999", "0", "1", "NA", "nothing", ";", "latin-1")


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
    if draw < 0.4:
        return "survey.csv", survey(random.randrange(3))
    if draw < 0.45:
        return random.choice([("empty.csv", b""), ("names.csv", b"x,y\n"), ("one.csv", b"x,y\n1,2\n")])
    path = random.choice(sorted(EXAMPLES.glob("*.csv") if draw < 0.55 else PITFALLS.iterdir()))
    return path.name, path.read_bytes()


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
