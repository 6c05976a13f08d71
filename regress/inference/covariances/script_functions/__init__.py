"""Functions for the exported scripts, which statsmodels and R lack. Each mirrors a module of `core`."""

from importlib.resources import files


def python(name: str) -> str:
    return f"\n\n{files(__name__).joinpath(f'{name}.py.txt').read_text('utf-8')}\n\n"


def r(name: str) -> str:
    return files(__name__).joinpath(f"{name}.R").read_text("utf-8")
