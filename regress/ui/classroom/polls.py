"""The three questions that a class can vote on: the quiz, the lineup, and plots first."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

import streamlit as st

from regress import wording
from regress.diagnosis.findings import checks_for, diagnose, verdict
from regress.diagnosis.lineup import PANELS, Kind, Lineup, lineup, rank_by_votes
from regress.figures.labs import picture
from regress.figures.labs.picture import Picture
from regress.figures.lineup import lineup_figure
from regress.inference.fit import Fit
from regress.labs import read_the_plots
from regress.ui.cache import derived
from regress.ui.diagnostics import plots
from regress.ui.labs import stage
from regress.ui.widgets import chart, working

Choose = Callable[[str], object]
# By the name of the check that would report each.
SUSPICIONS = {
    "linearity": "Curved relation",
    "variance": "Unequal variance",
    "influence": "Outliers or influential rows",
    "normality": "Errors that are not normal",
    "independence": "Dependent rows",
}
OTHER, NOTHING = "other", "none"


class Poll(Protocol):
    @property
    def question(self) -> str: ...

    @property
    def choices(self) -> Mapping[str, str]:
        """Each label, by the word that is stored."""

    def right(self) -> set[str]: ...

    def answer(self, tally: Counter[str]) -> str: ...

    def draw(self, pick: str | None, revealed: bool, choose: Choose) -> None:
        """`choose` is a callback, for plots in which a click is a choice."""


@dataclass(frozen=True)
class Quiz:
    seed: int
    question = "What is wrong with this fit?"
    choices = read_the_plots.LABELS

    def right(self) -> set[str]:
        return {read_the_plots.hidden_fault(self.seed)}

    def answer(self, tally: Counter[str]) -> str:
        return _quiz_round(self.seed, True)[1]

    def draw(self, pick: str | None, revealed: bool, choose: Choose) -> None:
        stage.show("quiz-plots", _quiz_round(self.seed, revealed)[0], None, None, enlarged=False)


@lru_cache(16)
def _quiz_round(seed: int, revealed: bool) -> tuple[Picture, str]:
    """Kept, since a whole class asks for the same one."""
    lesson = read_the_plots.quiz("open", revealed, seed)
    return picture(read_the_plots.LAB, read_the_plots.LAB.scene("quiz"), lesson.result), lesson.notice


@dataclass(frozen=True)
class PlotsFirst:
    fit: Fit
    question = "What is most wrong with this fit?"

    @property
    def choices(self) -> Mapping[str, str]:
        checked = {name: label for name, label in SUSPICIONS.items() if name in checks_for(self.fit)}
        return checked | {OTHER: "Something else", NOTHING: "Nothing that matters"}

    def right(self, level: str = "matters") -> set[str]:
        found = {each.check for each in derived(diagnose, self.fit) if each.level == level}
        return {check if check in self.choices else OTHER for check in found} or {NOTHING}

    def answer(self, tally: Counter[str]) -> str:
        findings = derived(diagnose, self.fit)
        remarks = [f"{each.title} ({each.level})." for each in findings if each.is_remark]
        return " ".join([f"{verdict(findings)}.", *remarks])

    def draw(self, pick: str | None, revealed: bool, choose: Choose) -> None:
        plots.show_four(self.fit)


@dataclass(frozen=True)
class LineupPoll:
    fit: Fit
    kind: Kind
    seed: int
    question = "Which plot looks most different?"

    @property
    def choices(self) -> Mapping[str, str]:
        return {str(number): str(number) for number in range(1, PANELS + 1)}

    @property
    def panels(self) -> Lineup:
        with working("Simulating sound data"):
            return derived(lineup, self.fit, self.kind, self.seed)

    def right(self) -> set[str]:
        return {str(self.panels.real + 1)}

    def answer(self, tally: Counter[str]) -> str:
        real, votes = self.panels.real, [tally[choice] for choice in self.choices]
        if not any(votes):
            return f"The real data is plot {real + 1}. Nobody voted."
        rank = rank_by_votes(votes, real)
        ties = ", counting ties against it" if votes.count(votes[real]) > 1 else ""
        reading = (
            "It stands out, so what you saw is probably real."
            if rank == 1
            else "A simulated plot drew as many votes or more, so this lineup shows no clear fault."
        )
        return (
            f"The real data is plot {real + 1}, with {votes[real]} of {wording.count(sum(votes), 'vote')}. "
            f"Its rank is {rank} of {PANELS}{ties}: p = {rank / PANELS:.2f}. {reading} All saw the same "
            f"plots, so the votes are not independent, and no number of them takes p below {1 / PANELS}."
        )

    def draw(self, pick: str | None, revealed: bool, choose: Choose) -> None:
        """The server does not know the screen's width, so it sends two grids and the style shows one."""
        panels, picked = self.panels, None if pick is None else int(pick) - 1
        for key, narrow in (("lineup", False), ("lineup-narrow", True)):
            chart(lineup_figure(panels, picked, revealed, narrow), key, lambda place: choose(str(place + 1)))
        if panels.thinned:
            st.caption(
                "Each plot draws a sample of the rows, with its own extremes. The orange lines use every row."
            )
