"""A lab's figures: a module for each lab, and in it a function for each scene, under the same names."""

from importlib import import_module
from typing import Any

from regress.figures.labs.picture import Picture
from regress.labs.lab import Lab, Scene


def picture(lab: Lab, scene: Scene, result: Any) -> Picture:
    module = import_module(f"{__name__}.{lab.name.replace('-', '_')}")
    return getattr(module, scene.run.__name__)(result)
