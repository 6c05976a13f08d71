"""What the labs' tests share."""

import numpy as np
import statsmodels.formula.api as smf

from regress.labs.catalogue import LABS

SCENES = {f"{lab.name}/{scene.name}": (lab, scene) for lab in LABS.values() for scene in lab.scenes}


def lesson(name, own=None, **settings):
    """As the page runs it, through the address."""
    scene = SCENES[name][1]
    controls = {control.key: control for control in scene.inputs}
    return scene.lesson({key: controls[key].write(value) for key, value in settings.items()}, own)


def peer(shown):
    """statsmodels on the data that the lesson offers for download."""
    return smf.ols(shown.data.formula, shown.data.frame).fit()


def assert_mean(draws, expected):
    """Within four Monte Carlo standard errors. Replicates run along the last axis."""
    draws = np.asarray(draws, dtype=float)
    error = draws.std(axis=-1) / np.sqrt(draws.shape[-1])
    assert np.all(np.abs(draws.mean(axis=-1) - expected) <= 4 * error)


def assert_share(share, expected, replicates=10_000):
    assert abs(share - expected) <= 4 * np.sqrt(expected * (1 - expected) / replicates)
