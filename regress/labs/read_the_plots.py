"""The four plots under a known fault, under a hidden one, and on Anscombe's quartet."""

from dataclasses import dataclass

import numpy as np

from regress.diagnosis.findings import diagnose
from regress.examples import open_example
from regress.inference.fit import Fit, fit
from regress.labs.controls import NEW_SAMPLE, Choice, Slider, Switch, next_seed
from regress.labs.lab import Dataset, Lab, Lesson, Scene
from regress.labs.latex import num, plus
from regress.labs.own import OwnModel
from regress.labs.worlds import Scatter, World, broken, normal, standardized

QUIZ_ROWS = 150


@dataclass(frozen=True)
class Fault:
    label: str
    plot: str | None  # the one of the four that shows it best
    sign: str


FAULTS = {
    "curve": Fault("Curved relation", "fitted", "The residuals bend against the fitted values."),
    "variance": Fault(
        "Unequal variance", "scale", "The residuals fan out, and the scale-location plot climbs."
    ),
    "skew": Fault("Skewed errors", "qq", "The Q-Q plot is a bow: both ends lie above the line."),
    "tails": Fault("Heavy tails", "qq", "The Q-Q plot is an S: both ends leave the line, in opposite ways."),
    "outlier": Fault(
        "An outlier", "qq", "One residual stands alone, but has too little leverage to tilt the fit."
    ),
    "influence": Fault(
        "An influential row", "leverage", "One row lies beyond the contours of Cook's distance."
    ),
    "none": Fault(
        "Nothing", None, "Even bands, a straight Q-Q plot, no row beyond a contour. Wiggles are chance."
    ),
}
LABELS = {name: fault.label for name, fault in FAULTS.items()}
QUARTET = {
    "1": ("none", "The first set is what the summary leads one to expect."),
    "2": ("curve", "The second is a parabola: the line is the wrong shape."),
    "3": ("outlier", "The third is a perfect line but for one outlier, which tilts the fit."),
    "4": (
        "influence",
        "In the fourth, one row of leverage 1 decides the slope. It has no standardized residual.",
    ),
}


@dataclass(frozen=True)
class Reading:
    fit: Fit
    telling: str | None  # the plot to look at
    quartet: tuple[Scatter, ...] = ()
    chosen: int = 0


def faulty_sample(fault: str, strength: float, n: int, seed: int, own: OwnModel | None = None) -> Dataset:
    world = World.like(own) if own else World.line(n, 1.0)
    covariates, mean = world.matrix[:, 1:].copy(), world.matrix @ world.beta
    along = standardized(mean) if mean.std() else standardized(covariates[:, 0])
    errors = broken(normal(seed, (world.n, 1)), fault, strength * 0.9, along)[:, 0]
    if fault == "curve":
        errors += 1.5 * strength * (along**2 - 1)
    elif fault == "outlier":
        errors[world.projector.leverage.argmin()] += 9 * strength
    elif fault == "influence":
        row = int(world.projector.leverage.argmax())
        if not own:
            covariates[row] = 10 + 20 * strength
            mean[row] = world.beta @ [1, covariates[row, 0]]
        errors[row] -= 9 * strength
    return Dataset.of(covariates, mean + world.sigma * errors)


def verdict(fitted: Fit) -> str:
    """The product's own most serious finding."""
    finding = diagnose(fitted)[0]
    if finding.level in ("clear", "unknown"):
        return "Nothing seen."
    return f"{finding.title} ({finding.level}). {finding.seen} {finding.consequence}".strip()


def _summary(fitted: Fit) -> list[str]:
    (intercept, *slopes), numbers = fitted.parameters.estimates, fitted.statistics
    terms = rf"{plus(slopes[0])}\,x" if len(slopes) == 1 else rf"{plus(slopes[0])}\,x_1 + \dots"
    return [
        rf"\hat y = {num(intercept)} {terms}",
        rf"R^2 = {num(numbers.r_squared, 2)}",
        rf"\hat\sigma = {num(numbers.sigma)}",
    ]


def dial(fault: str, strength: float, n: int, seed: int, own: OwnModel | None = None) -> Lesson[Reading]:
    data, shown = faulty_sample(fault, strength, n, seed, own), FAULTS[fault if strength else "none"]
    fitted = fit(data.frame, data.formula)
    return Lesson(Reading(fitted, shown.plot), _summary(fitted), shown.sign, data)


def hidden_fault(seed: int) -> str:
    return list(FAULTS)[np.random.default_rng([seed, 7]).integers(len(FAULTS))]


def quiz(guess: str, reveal: bool, seed: int) -> Lesson[Reading]:
    name = hidden_fault(seed)
    data, fault = faulty_sample(name, 0.8, QUIZ_ROWS, seed), FAULTS[name]
    fitted = fit(data.frame, data.formula)
    actions: dict[str, dict[str, object]] = {
        NEW_SAMPLE: {"seed": next_seed(seed), "reveal": False, "guess": "open"}
    }
    if not reveal:
        notice = "This sample has one fault, or none. Read the four plots, guess, and then reveal it."
        actions["Reveal"] = {"reveal": True}
        return Lesson(Reading(fitted, None), _summary(fitted), notice, data, actions=actions)
    mark = "" if guess == "open" else "Right. " if guess == name else "Not quite. "
    notice, reading = f"{mark}The fault was: {fault.label.lower()}. {fault.sign}", Reading(fitted, fault.plot)
    return Lesson(reading, _summary(fitted), notice, data, actions=actions, finding=verdict(fitted))


def anscombe(member: str) -> Lesson[Reading]:
    frame = open_example("anscombe").table.frame
    quartet = tuple(Scatter(*frame[[f"x{k}", f"y{k}"]].to_numpy(dtype=float).T) for k in QUARTET)
    data, (fault, notice) = quartet[int(member) - 1].data, QUARTET[member]
    fitted = fit(data.frame, data.formula)
    reading = Reading(fitted, FAULTS[fault].plot, quartet, int(member) - 1)
    return Lesson(reading, _summary(fitted), f"All four have this fit (Anscombe, 1973). {notice}", data)


LAB = Lab(
    "read-the-plots",
    "What is wrong with this fit?",
    "Dial in a fault and learn its signature, take the quiz, and meet Anscombe's quartet.",
    (
        Scene(
            dial,
            "Dial a fault",
            (22,),
            (
                Choice("fault", "Fault", LABELS),
                Slider("strength", "How badly", 0.0, 1.0, 0.05, 0.7),
                Slider("n", "Rows", 15, 300, 5, 100, made_up=True),
            ),
            (
                "Choose no fault, take 15 rows, and draw new samples. How odd can a sound fit look?",
                "Turn a fault down until you lose sight of it. Do more rows bring it back?",
                "Unequal variance bends the Q-Q plot too. Which would you mend first?",
            ),
            own_rows=500,
        ),
        Scene(
            quiz,
            "Quiz",
            (22,),
            (
                Choice("guess", "Your guess", {"open": "Not sure yet"} | LABELS),
                Switch("reveal", "Reveal", shown=False),
            ),
            (
                "Name the plot that convinced you before you reveal.",
                "Play five rounds against the Diagnostics page.",
            ),
        ),
        Scene(
            anscombe,
            "Anscombe's quartet",
            (22,),
            (Choice("member", "The four plots of", {k: f"Set {k}" for k in QUARTET}),),
            (
                "Step through the sets. Does any number change?",
                "Why does no residual give the fourth set away?",
            ),
            random=False,
        ),
    ),
)
