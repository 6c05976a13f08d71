"""Mistakes on the command line are refusals like any other."""

import argparse
from typing import NoReturn

from regress.errors import RegressError


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise RegressError(f"{message}. See `{self.prog} --help`.")
