from typing import Any

import numpy as np

from regress.core.blocks import Array
from regress.figures.labs.marks import INK, SIMULATED, THEORY, YOURS, dots, heat_map, line, segments, straight
from regress.figures.labs.picture import Picture
from regress.figures.theme import BLUE, GREY, GRID, Trace, axis, figure
from regress.labs.projection import Hat, ResidualCovariance, Shadow


def _path(points: Any, colour: str, name: str = "", width: float = 8) -> Trace:
    x, y, z = np.transpose(points)
    style = {"mode": "lines", "line": {"color": colour, "width": width}, "hoverinfo": "skip"}
    return {"type": "scatter3d", "x": x, "y": y, "z": z, "name": name} | style


def _corner(shadow: Shadow) -> list[Trace]:
    """The little square that marks the right angle."""
    sides = [-shadow.fitted, shadow.y - shadow.fitted]
    lengths = np.linalg.norm(sides, axis=1)
    if lengths.min() < 1e-6:
        return []
    back, up = np.array(sides) / lengths[:, None] * min(0.4, lengths.min() / 2)
    return [_path(shadow.fitted + np.array([back, back + up, up]), INK, width=4)]


def right_angle(shadow: Shadow) -> Picture:
    origin, y, fitted, (one, x) = np.zeros(3), shadow.y, shadow.fitted, shadow.matrix.T
    corners = shadow.orthonormal @ (3 * np.array([[-1, 1, 1, -1], [-1, -1, 1, 1]]))
    plane = {"type": "mesh3d", "i": [0, 0], "j": [1, 2], "k": [2, 3], "color": BLUE, "opacity": 0.22}
    tips = {"y": (y, YOURS), "ŷ": (fitted, BLUE), "1": (one, GREY), "x": (x, GREY)}
    points, colours = zip(*tips.values(), strict=True)
    labels = _path(points, INK) | {
        "mode": "markers+text",
        "text": list(tips),
        "textfont": {"size": 20, "color": INK},
    }
    traces = [
        plane | dict(zip("xyz", corners, strict=True)) | {"hoverinfo": "skip"},
        _path([origin, y], YOURS, "Response y"),
        _path([origin, fitted], BLUE, "Fit ŷ"),
        _path([fitted, y], THEORY, "Residual ê"),
        _path([one, origin, x], GREY, "Columns of X", 5),
        *_corner(shadow),
        labels | {"marker": {"size": 5, "color": list(colours)}},
    ]
    upward = np.cross(*shadow.orthonormal.T)
    upward *= -np.sign(upward[0])
    eye = shadow.orthonormal @ [0.25, -1.1] + 0.45 * upward
    wall = {
        "range": [-4.5, 4.5],
        "showbackground": False,
        "gridcolor": GRID,
        "zeroline": False,
        "showspikes": False,
    }
    scene = {
        f"{name}axis": wall | {"title": {"text": f"Row {row}"}, "showticklabels": False}
        for row, name in enumerate("xyz", 1)
    }
    camera = {"eye": dict(zip("xyz", eye, strict=True)), "up": dict(zip("xyz", upward, strict=True))}
    space = figure(
        traces,
        title="y and the column space of X: drag to turn",
        scene=scene | {"aspectmode": "cube", "camera": camera, "dragmode": "orbit"},
        uirevision="kept",
    )
    slope = (fitted[-1] - fitted[0]) / (x[-1] - x[0])
    usual = [
        straight([fitted[0] - slope * x[0], slope], [-1.5, 2.5], BLUE),
        segments((x, fitted), (x, y), THEORY, width=4),
        dots(x, y, YOURS, size=14),
    ]
    return Picture([space, figure(usual, "x", axis("y", range=[-4, 4]), "The same fit, as usual")], ["aab"])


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
