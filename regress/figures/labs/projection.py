from typing import Any

import numpy as np

from regress.core.blocks import Array
from regress.figures.labs.marks import INK, SIMULATED, THEORY, dots, heat_map, line, segments
from regress.figures.labs.picture import Picture
from regress.figures.theme import BLUE, GREEN, GREY, Plot, Trace, axis, figure
from regress.labs.projection import Hat, Projection, ResidualCovariance

REACH = 6  # no vector is longer


def _path(points: Any, colour: str, name: str = "", width: float = 8) -> Trace:
    x, y, z = np.transpose(points)
    style = {"mode": "lines", "line": {"color": colour, "width": width}, "hoverinfo": "skip"}
    return {"type": "scatter3d", "x": x, "y": y, "z": z, "name": name} | style


def _corner(y: Array, fitted: Array) -> list[Trace]:
    """The little square that marks the right angle."""
    sides = np.array([-fitted, y - fitted])
    lengths = np.linalg.norm(sides, axis=1)
    if lengths.min() < 1e-6:
        return []
    back, up = sides / lengths[:, None] * min(0.45, lengths.min() / 2)
    return [_path(fitted + np.array([back, back + up, up]), INK, width=4)]


def _space(projection: Projection) -> Plot:
    """Turned so that the column space is the floor. Turning keeps every length and angle."""
    turned = np.column_stack([projection.orthonormal, -np.cross(*projection.orthonormal.T)])
    y, fitted, one, x = np.array([projection.y, projection.fitted, *projection.matrix.T]) @ turned
    low, high = np.floor(np.minimum(fitted[:2] - 0.5, -1)), np.ceil(np.maximum(fitted[:2] + 0.5, 3))
    floor = {"x": [low[0], high[0], high[0], low[0]], "y": [low[1], low[1], high[1], high[1]], "z": [0] * 4}
    look = {"i": [0, 0], "j": [1, 2], "k": [2, 3], "color": BLUE, "opacity": 0.2, "hoverinfo": "skip"}
    origin, lift = np.zeros(3), np.array([0, 0, 0.4])
    names = {
        "y": y + lift,
        "ŷ": fitted * 1.13,
        "ê": (y + fitted * 1.16) / 2,
        "1": one * 1.15,
        "x": x * 1.25,
    }
    text = {
        "mode": "text",
        "text": list(names),
        "textposition": "middle center",
        "textfont": {"size": 22, "color": INK},
    }
    traces = [
        {"type": "mesh3d"} | floor | look,
        _path([origin, y], GREEN, "Response y"),
        _path([origin, fitted], BLUE, "Fit ŷ"),
        _path([fitted, y], THEORY, "Residual ê"),
        _path([one, origin, x], GREY, "Columns of X", 6),
        *_corner(y, fitted),
        _path([y, fitted], INK) | {"mode": "markers", "marker": {"size": 5, "color": [GREEN, BLUE]}},
        _path(list(names.values()), INK) | text,
    ]
    axes = {f"{name}axis": {"visible": False, "range": [-REACH, REACH]} for name in "xyz"}
    camera = {"eye": {"x": 0.41, "y": -0.29, "z": 0.22}, "center": {"x": 0.09, "y": 0.08, "z": 0.04}}
    scene = axes | {"aspectmode": "cube", "camera": camera, "dragmode": "turntable"}
    return figure(
        traces, title="The plane is the column space of X. Drag to turn it.", scene=scene, uirevision="kept"
    )


def right_angle(projection: Projection) -> Picture:
    y, fitted, x = projection.y, projection.fitted, projection.matrix[:, 1]
    usual = [
        line(x, fitted, BLUE),
        segments((x, fitted), (x, y), THEORY, width=4),
        dots(x, y, GREEN, size=14),
    ]
    return Picture(
        [_space(projection), figure(usual, "x", axis("y", range=[-4, 4]), "The same fit, as usual")], ["aab"]
    )


def _shades(values: Array) -> Array:
    """A square root, so that the many small entries still show."""
    return np.sign(values) * np.sqrt(np.abs(values))


def hat_matrix(hat: Hat) -> Picture:
    n, top = len(hat.leverage), hat.leverage.max()
    rows = np.arange(1, n + 1)
    leverage = [
        segments((rows, 0), (rows, hat.leverage), BLUE),
        dots(rows, hat.leverage, BLUE, "Leverage hᵢ"),
        line([0.5, n + 0.5], [hat.rank / n] * 2, THEORY, "Mean leverage r/n", dash="dash"),
    ]
    return Picture(
        [
            heat_map(hat.hat, None, "H", _shades(hat.hat / top)),
            heat_map(hat.twice, None, "H times H", _shades(hat.twice / top)),
            figure(leverage, "Row i", axis("Leverage", range=[0, 1.05]), "The diagonal of H"),
        ]
    )


def residuals(covariance: ResidualCovariance) -> Picture:
    rows = np.arange(1, len(covariance.theory) + 1)
    variances = [
        line(rows[[0, -1]], [1, 1], GREY, "Errors", dash="dash"),
        dots(rows, np.diag(covariance.simulated), SIMULATED, "Simulation", 13),
        line(rows, np.diag(covariance.theory), THEORY, "Theory: 1 − hᵢ"),
    ]
    return Picture(
        [
            heat_map(covariance.simulated, None, "Simulated Cov(ê)/σ²", _shades(covariance.simulated)),
            heat_map(covariance.theory, None, "I − H", _shades(covariance.theory)),
            figure(variances, "Row i", axis("Variance / σ²", range=[0, 1.1]), "Each residual's variance"),
        ]
    )
