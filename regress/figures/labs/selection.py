import numpy as np

from regress.figures.labs.marks import THEORY, YOURS, dots, line, size_axis, upright
from regress.figures.labs.picture import Picture
from regress.figures.theme import BLUE, GREEN, GREY, PURPLE, Trace, axis, figure
from regress.labs.selection import SIZES, Contest, Path

CRITERIA = {"AIC": PURPLE, "BIC": GREEN}
SYMBOLS = {"AIC": "circle", "BIC": "square"}


def _marked(y: np.ndarray, name: str) -> list[Trace]:
    x = np.arange(len(y))
    return [line(x, y, CRITERIA[name], name), dots(x, y, CRITERIA[name], size=8, symbol=SYMBOLS[name])]


def noise(path: Path) -> Picture:
    shown, steps = slice(path.added + 1), np.arange(len(path.r_squared))
    x = axis("Noise covariates added", range=[-0.5, len(steps) - 0.5])
    fits = [
        line(steps, path.expected, THEORY, "Expected R²", 2, "dash"),
        line(steps[shown], path.adjusted[shown], GREY, "Adjusted R²"),
        line(steps[shown], path.r_squared[shown], BLUE, "R²", 4),
        dots(steps[shown], path.r_squared[shown], BLUE, size=8),
    ]
    criteria = _marked(path.aic[shown], "AIC") + _marked(path.bic[shown], "BIC")
    low, high = min(path.aic.min(), path.bic.min()), max(path.aic.max(), path.bic.max())
    return Picture(
        [
            figure(
                fits,
                x,
                axis("Share explained", range=[np.clip(path.adjusted.min() - 0.03, -0.3, 0), 1.03]),
                "Higher looks better",
            ),
            figure(criteria, x, axis("Criterion", range=[low - 3, high + 3]), "Lower is better"),
        ]
    )


def aic_and_bic(contest: Contest) -> Picture:
    steps, found, loss = np.arange(len(SIZES)), [], []
    for name in CRITERIA:
        found += [line(steps, 100 * contest.limits[name], THEORY, "Theory for large n", 2, "dash")]
        found += _marked(100 * contest.found[name], name)
        loss += _marked(contest.loss[name], name)
    loss.append(line(steps[[0, -1]], [contest.true_rank] * 2, GREY, "Knowing the true model", 2, "dash"))
    here = [upright(contest.chosen, YOURS, "dot")]
    return Picture(
        [
            figure(
                found,
                size_axis(SIZES),
                axis("Samples, %", range=[-2, 102]),
                "Finds the true model",
                shapes=here,
            ),
            figure(
                loss,
                size_axis(SIZES),
                axis("n × excess error / σ²", rangemode="tozero"),
                "Prediction error: lower is better",
                shapes=here,
            ),
        ]
    )
