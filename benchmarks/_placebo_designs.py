"""Real tables, each with a model and a placebo. Thresholds were chosen on TUNING, never on HELD_OUT."""

from collections.abc import Callable
from dataclasses import dataclass

from tooling.trusting import by_group, by_row, slow_series, switched_on


@dataclass(frozen=True)
class Design:
    kind: str  # "groups", "series" or "independent"
    table: str
    formula: str
    placebo: Callable
    note: str = ""
    cluster: str | None = None  # what the expert is told
    keep: int | None = None  # so many clusters, drawn anew each time
    shuffled: bool = False  # the rows, with the clusters renamed to random numbers in a column `k`
    drop: tuple[str, ...] = ()
    sort: str | None = None


def groups(table, formula, cluster, treated=None, note="", **options):
    note = note or (f"{treated} treated" if treated else "half treated")
    return Design("groups", table, formula, by_group(cluster, treated), note, cluster, **options)


def panel(table, formula, unit, time, treated=None, **options):
    note = f"panel, {treated or 'half'} switched on"
    return Design("groups", table, formula, switched_on(unit, time, treated), note, unit, **options)


def series(table, formula, persistence=1.0, **options):
    note = "random walk" if persistence == 1 else f"AR({persistence})"
    return Design("series", table, formula, slow_series(persistence), note, **options)


def rows(table, formula, **options):
    return Design("independent", table, formula, by_row, "row by row", **options)


TUNING = [
    panel("AER/Guns", "log(violent) ~ trt + state + factor(year)", "state", "year"),
    panel("AER/Guns", "log(violent) ~ trt | state + year", "state", "year", 3),
    panel("AER/Fatalities", "spirits ~ trt + unemp | state", "state", "year", shuffled=True),
    panel("AER/Grunfeld", "log(invest) ~ trt + log(value) + firm", "firm", "year", keep=6),
    groups("mlmRev/Hsb82", "mAch ~ trt + ses", "school", 3, keep=40),
    groups("mlmRev/Hsb82", "mAch ~ trt + ses", "school", keep=8, shuffled=True),
    groups("lme4/sleepstudy", "Reaction ~ trt + Days", "Subject"),
    groups("sandwich/PetersenCL", "y ~ trt + x", "firm", keep=100, shuffled=True),
    groups("MASS/oats", "Y ~ trt + N + B", "B:V", note="split plot"),
    groups("nlme/Orthodont", "distance ~ trt + age", "Subject"),
    groups("datasets/ChickWeight", "weight ~ trt + Time", "Chick", shuffled=True),
    series("ggplot2/economics", "psavert ~ trt"),
    series("AER/USMacroG", "log(consumption) ~ trt + log(dpi)"),
    series("datasets/Nile", "value ~ trt"),
    series("datasets/Seatbelts", "drivers ~ trt + PetrolPrice"),
    series("datasets/LakeHuron", "value ~ trt", 0.9, drop=("time",)),
    series("wooldridge/consump", "inf ~ trt"),
    series("datasets/UKgas", "log(value) ~ trt"),
    series("datasets/airquality", "Wind ~ trt + Temp"),
    rows("AER/CPS1985", "log(wage) ~ trt + education + gender", shuffled=True),
    rows("AER/CPS1985", "log(wage) ~ trt + education + experience", sort="wage"),
    rows("MASS/birthwt", "bwt ~ trt + age + smoke"),
    rows("wooldridge/sleep75", "sleep ~ trt + totwrk + educ", shuffled=True),
    rows("AER/Affairs", "rating ~ trt + age + children", sort="rating"),
]

HELD_OUT = [
    groups("mlmRev/Exam", "normexam ~ trt + standLRT", "school", keep=30),
    groups("mlmRev/Exam", "normexam ~ trt + standLRT", "school", keep=10, shuffled=True),
    groups("mlmRev/Gcsemv", "written ~ trt + gender", "school", 3),
    groups("MASS/nlschools", "lang ~ trt + IQ + SES", "class", shuffled=True),
    groups("nlme/Oxboys", "height ~ trt + age", "Subject"),
    groups("nlme/RatPupWeight", "weight ~ trt + sex", "Litter", shuffled=True),
    groups("nlme/BodyWeight", "weight ~ trt + Time + factor(Diet)", "Rat"),
    groups("nlme/Machines", "score ~ trt + Machine", "Worker"),
    groups("nlme/Alfalfa", "Yield ~ trt + Date + factor(Block)", "Block:Variety", note="split plot"),
    groups("lme4/cake", "angle ~ trt + temp", "replicate:recipe", note="split plot"),
    groups("geepack/dietox", "Weight ~ trt + Time", "Pig", 2),
    groups("MASS/Sitka", "size ~ trt + Time", "tree", shuffled=True),
    groups("DAAG/science", "like ~ trt + sex", "school:class", note="classes in schools", drop=("Class",)),
    groups("nlme/Milk", "protein ~ trt + Diet", "Cow", 5),
    panel("plm/Produc", "log(gsp) ~ trt + log(emp) | state + year", "state", "year"),
    panel("plm/Cigar", "log(sales) ~ trt + factor(state) + factor(year)", "state", "year", 3),
    panel("plm/Gasoline", "lgaspcar ~ trt + lrpmg + country", "country", "year"),
    panel("plm/EmplUK", "log(emp) ~ trt + log(wage) | firm + year", "firm", "year", shuffled=True),
    panel("plm/Crime", "log(crmrte) ~ trt + factor(year)", "county", "year"),
    panel("Ecdat/Airline", "log(cost) ~ trt + log(output) | airline + year", "airline", "year"),
    panel("gapminder/gapminder", "lifeExp ~ trt | country + year", "country", "year", 10),
    series("wooldridge/phillips", "inf ~ trt + unem"),
    series("wooldridge/intdef", "i3 ~ trt + inf", 0.9),
    series("wooldridge/fertil3", "gfr ~ trt + pe"),
    series("wooldridge/barium", "log(chnimp) ~ trt + log(chempi)"),
    series("wooldridge/prminwge", "log(prepop) ~ trt"),
    series("wooldridge/hseinv", "linvpc ~ trt + lprice"),
    series("wooldridge/traffic2", "log(totacc) ~ trt"),
    series("AER/FrozenJuice", "log(price) ~ trt + fdd"),
    series("datasets/AirPassengers", "log(value) ~ trt", drop=("time",)),
    series("carData/Hartnagel", "fconvict ~ trt + tfr"),
    series("Ecdat/Icecream", "cons ~ trt + temp"),
    series("AER/UKNonDurables", "log(value) ~ trt", 0.9),
    rows("wooldridge/wage1", "lwage ~ trt + educ + exper", shuffled=True),
    rows("wooldridge/bwght", "bwght ~ trt + cigs + male", sort="bwght"),
    rows("wooldridge/hprice1", "lprice ~ trt + lsqrft + bdrms", sort="lprice"),
    rows("wooldridge/ceosal2", "lsalary ~ trt + lsales + ceoten"),
    rows("wooldridge/gpa1", "colGPA ~ trt + hsGPA + ACT"),
    rows("MASS/cats", "Hwt ~ trt + Bwt"),
    rows("ISLR/Carseats", "Sales ~ trt + Price + Advertising", sort="Sales"),
    rows("ISLR/Credit", "Balance ~ trt + Income + Student"),
    rows("MASS/Pima.tr", "glu ~ trt + bmi + age", sort="glu"),
    rows("MASS/survey", "Height ~ trt + Sex"),
]
