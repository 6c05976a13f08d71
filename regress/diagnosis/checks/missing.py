"""Missing values: how many rows they cost, whether those rows differ, and what that does to the answers."""

from functools import cached_property, partial

from regress.design.gaps import Gaps, gaps_in
from regress.diagnosis import policy
from regress.diagnosis.check import SILENT, Case, Check, Evidence
from regress.diagnosis.checks import phrases
from regress.diagnosis.finding import Level, Statement
from regress.diagnosis.gaps.loss import SAMPLE_ROWS, Loss, kept_and_lost
from regress.diagnosis.gaps.remedies import for_gaps
from regress.diagnosis.stakes import Move
from regress.inference.fit import Fit
from regress.wording import count, listed, number, quoted

MOST_NAMED = 3
PRECEDENCE = 4  # the other findings are about the rows that are left


def measure(case: Case) -> Evidence:
    gaps = gaps_in(case.fit.design)
    return SILENT if gaps is None else LostRows(case.fit, gaps)


class LostRows(Evidence):
    def __init__(self, fit: Fit, gaps: Gaps) -> None:
        self.fit, self.gaps, self.loss = fit, gaps, Loss(fit, gaps)
        self.kept, self.lost, answered = (int(rows.sum()) for rows in (gaps.used, gaps.lost, gaps.answered))
        self.share = self.lost / (self.kept + self.lost)
        self.answered = answered / (self.kept + answered)  # the share lost of the rows with a response
        self.selective = bool(answered) and self.loss.p_value < policy.ALPHA_MISSING
        self.notable = self.selective or self.share >= policy.NOTABLE_LOSS
        self.precedence = PRECEDENCE if self.judge() == "matters" else -1

    @cached_property
    def move(self) -> Move | None:
        return (self.loss.as_none or self.loss.imputed) if self.answered and self.notable else None

    @property
    def biased(self) -> bool:
        """Where the move cannot be measured, a notable loss that goes with the response is taken as bias."""
        if self.move is None:
            return self.selective and self.answered >= policy.NOTABLE_LOSS
        if self.loss.as_none:
            return self.move.matters or self.rest_biased
        return self.move.matters and self.selective

    @cached_property
    def rest_biased(self) -> bool:
        """By the gaps that remain once the blanks that mean none are read so."""
        after = self.loss.with_none
        return bool(after and (gaps := gaps_in(after.design)) and LostRows(after, gaps).biased)

    def judge(self) -> Level:
        if not self.notable:
            return "clear"
        limit = policy.NOTABLE_LOSS if self.fit.question.predicts else policy.HEAVY_LOSS
        return "matters" if self.answered >= limit or self.biased else "minor"

    def word(self, level: Level) -> Statement:
        fit, gaps = self.fit, self.gaps
        cost = f"{self.lost:,} of {count(self.kept + self.lost, 'row')}"
        if level == "clear":
            return Statement(f"Gaps cost only {cost}", self._costs(), variables=tuple(gaps.blank))
        doubted = fit.question.positions if self.biased else ()
        return Statement(
            f"Missing values cost {cost}",
            " ".join(filter(None, (self._costs(), self._differences(), gaps.sign_of_none))),
            self._consequence(level),
            tuple(gaps.blank),
            find_remedies=partial(for_gaps, fit, gaps),
            doubts=tuple(fit.design.names[position] for position in doubted),
        )

    def _costs(self) -> str:
        costs = self.gaps.costs
        (first, rows, alone), *others = costs.head(MOST_NAMED).itertuples()
        parts = [f"{quoted(first)} is missing in {count(rows, 'row')}"]
        parts[0] += f" (as the only gap in {alone:,})" if 0 < alone < rows else ""
        parts += [f"{quoted(name)} in {amount:,}" for name, amount, _ in others]
        if more := len(costs) - len(parts):
            parts.append(f"{count(more, 'more column')} in {costs['missing'].iloc[MOST_NAMED]:,} or fewer")
        return f"{listed(parts)}."

    def _differences(self) -> str:
        """In the response if it differs, or else in the covariate that differs most."""
        table = kept_and_lost(self.gaps)
        if not len(table):
            return ""
        differing = table[table["p_value"] < policy.ALPHA_MISSING / len(table)]
        if not len(differing):
            return "" if self.selective else "The rows left out look like the others, as far as can be seen."
        response = self.fit.design.formula.response_columns[0]
        name = response if response in differing.index else str(differing["difference"].abs().idxmax())
        kept, lost = (float(differing[side][name]) for side in ("kept", "lost"))
        ratio = lost / kept if kept > 0 and lost >= 0 else 1.0
        by = f", or {phrases.share(abs(ratio - 1))} {'lower' if ratio < 1 else 'higher'}"
        return (
            f"The rows left out differ: {quoted(name)} averages {number(lost, 3)} there and "
            f"{number(kept, 3)} in the rest{by if 0.05 < abs(ratio - 1) < 1 else ''}."
        )

    def _consequence(self, level: Level) -> str:
        if not self.answered:
            return (
                "They lack the response, so imputation cannot use them. The fit holds for them only if, "
                "given the covariates, being missing has nothing to do with the response's value."
            )
        said = [f"The model uses only {phrases.share(1 - self.share)} of the rows."] * (level == "matters")
        if self.fit.question.predicts:
            said.append("It cannot predict a new row with such a gap.")
        if self.loss.as_none:
            said.append(f"With those blanks read as none, {self.move}.")
            if self.biased and not self.loss.as_none.matters:
                said.append("The other gaps go with the response, and still bias the estimates.")
            return " ".join(said)
        if self.move:
            sample = f" in a sample of {SAMPLE_ROWS:,} rows" * (len(self.gaps.used) > SAMPLE_ROWS)
            said.append(f"With the gaps roughly imputed{sample}, {self.move}.")
            if self.move.matters and not self.selective:
                said.append("Chance can explain that, as the loss shows no tie to the response.")
        elif self.selective:
            said.append("The loss goes with the response, which biases the estimates.")
        else:
            said.append("The loss shows no tie to the response, but it widens the intervals.")
        if self.move and level == "matters" and not self.fit.question.predicts:
            said.append("Multiple imputation gives intervals that allow for the gaps.")
        return " ".join(said)


CHECK = Check(
    "missing",
    "Missing values",
    (),
    0.0,  # on a complete table it says nothing
    measure,
    "missing",
    "No change of model brings these rows back without harm. Impute the gaps, or report the loss.",
)
