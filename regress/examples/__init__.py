"""The built-in examples: published tables, as exported from R's datasets, MASS and carData."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.errors import RegressError
from regress.tables import read_table
from regress.wording import no_such


@dataclass(frozen=True)
class Example:
    about: str
    shows: str
    credit: str
    spec: Spec


EXAMPLES = {
    "duncan": Example(
        "Prestige of 45 occupations",
        "Two rows, minister and conductor, pull a slope together.",
        "Duncan (1961)",
        Spec("prestige ~ income + education", label="occupation"),
    ),
    "cement": Example(
        "Heat from 13 batches of cement",
        "Four ingredients nearly add up to 100%: collinearity and subset selection.",
        "Woods, Steinour and Starke (1932)",
        Spec("heat ~ ."),
    ),
    "longley": Example(
        "US employment, 1947 to 1962",
        "A famously ill-conditioned design, with rows in time order.",
        "Longley (1967)",
        Spec("Employed ~ .", order="Year"),
    ),
    "savings": Example(
        "Savings rates of 50 countries",
        "Libya lies far from the other countries and has high leverage.",
        "Belsley, Kuh and Welsch (1980)",
        Spec("sr ~ pop15 + pop75 + dpi + ddpi", label="country"),
    ),
    "trees": Example(
        "Timber in 31 cherry trees",
        "Curvature that logs remove.",
        "Ryan, Joiner and Ryan (1976)",
        Spec("volume ~ diameter + height"),
    ),
    "mammals": Example(
        "Brains of 62 mammals",
        "Skew and leverage that logs remove.",
        "Weisberg (1985), after Allison and Cicchetti (1976)",
        Spec("brain ~ body", label="species"),
    ),
    "mtcars": Example(
        "Fuel use of 32 cars",
        "Categories stored as numbers, and interactions.",
        "Henderson and Velleman (1981)",
        Spec("mpg ~ wt + hp", label="car"),
    ),
    "anscombe": Example(
        "Anscombe's quartet",
        "Four data sets with one fit and four different diagnoses.",
        "Anscombe (1973)",
        Spec("y2 ~ x2"),
    ),
    "chicks": Example(
        "Growth of 50 chicks",
        "Rows in groups: 578 weighings are not 578 chicks.",
        "Crowder and Hand (1990)",
        Spec("log(weight) ~ day + factor(diet)"),
    ),
    "seatbelts": Example(
        "UK road casualties by month",
        "A series with seasons, and a seat-belt law in 1983.",
        "Harvey and Durbin (1986)",
        Spec("log(drivers) ~ law + petrol", order="month"),
    ),
    "births": Example(
        "Low weight in 189 births",
        "A yes/no response, for logistic regression.",
        "Hosmer and Lemeshow (1989)",
        Spec("low ~ smoker + mother_weight + age + hypertension", family="binomial"),
    ),
    "ozone": Example(
        "Ozone on 153 days in New York",
        "Missing values, which cost over a quarter of the rows.",
        "Chambers, Cleveland, Kleiner and Tukey (1983)",
        Spec("log(Ozone) ~ Temp + Wind + Solar.R"),
    ),
}


@cache
def open_example(name: str) -> Analysis:
    """The example with its opening model."""
    if name not in EXAMPLES:
        raise RegressError(no_such("example", name, EXAMPLES))
    table = read_table((files(__package__) / f"{name}.csv").read_bytes(), name=f"{name}.csv")
    return Analysis(table, EXAMPLES[name].spec, example=name)
