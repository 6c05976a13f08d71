"""Independence: do rows hang together, in groups or in time, and what does that do to standard errors?"""

from regress.diagnosis import needs, policy
from regress.diagnosis.check import Case, Check, Evidence, Plain
from regress.diagnosis.checks import phrases
from regress.diagnosis.checks.independence import clusters, groups, pooling
from regress.diagnosis.checks.independence.heavy_counts import heavy_counts
from regress.diagnosis.checks.independence.series import Autocorrelation
from regress.diagnosis.finding import LEVELS, NamedTest, Statement
from regress.diagnosis.named_tests.auxiliary import breusch_godfrey
from regress.diagnosis.named_tests.durbin_watson import durbin_watson
from regress.diagnosis.structure.search import Structure, find_structure
from regress.inference.fit import Fit
from regress.wording import quoted

MOST_ROWS_TWICE, SLIGHT_CAUSES = 20_000, 0.05  # on more rows, so small a share of the RSS is left in


def measure(case: Case) -> Evidence:
    fit = case.fit
    if case.order is not None and fit.design.column(case.order).nunique() < 2:
        why = f"{quoted(case.order)} has too few values to put the rows in order."
        return Plain("unknown", Statement("The order column orders nothing", why))
    if (structure := _structure(case)) is None:
        return phrases.NO_RESIDUALS
    grouped = structure.grouped
    seen: list[Evidence] = [groups.Together(grouped)] if grouped else []
    if serial := structure.serial:
        # A series of periods does not replace the units of a panel unless it does more harm.
        first = not serial.series.tied or not grouped or serial.factor > grouped.factor
        seen.insert(0 if first else len(seen), Autocorrelation(serial))
    seen += [*clusters.shortfalls(structure.scores), *heavy_counts(structure.scores)]
    seen += pooling.confounded_by_clusters(fit)
    seen += [groups.omitted(structure.omitted)] if structure.omitted else []
    seen += [groups.doubtful(structure.doubtful)] if structure.doubtful else []
    return min(seen, key=lambda each: LEVELS.index(each.judge())) if seen else _nothing(case, structure)


def _structure(case: Case) -> Structure | None:
    """Curves and outliers make runs and groups of their own, so what was seen must outlast them."""
    seen = case.structure
    if seen is None or needs.support("residual_checks", case):
        return seen
    causes, large = case.causes, case.fit.design.n > MOST_ROWS_TWICE
    if causes.bulk.exact:
        return None
    slight = causes.bulk.rss > (1 - SLIGHT_CAUSES) * case.fit.estimates.rss
    if not (causes.terms or len(causes.outliers)) or (large and slight):
        return seen
    return find_structure(case.fit, case.subject.trial.basis, causes.bulk.residuals, case.order)


def _nothing(case: Case, structure: Structure) -> Plain:
    fit = case.fit
    if fit.estimates.df_residual < policy.INDEPENDENCE_DF:
        return phrases.too_few(fit.estimates.df_residual, "the errors' independence")
    along = quoted(structure.time) if structure.time else "the file"
    beyond = "Apart from the clusters in use, no" if fit.spec.groupings else "No"
    seen = (
        f"{beyond} column forms groups whose residuals move together, and neighbours along {along} are no "
        "more alike than chance allows. Groups that the table does not record cannot be checked."
    )
    return Plain("clear", Statement("Nothing seen", seen, order=structure.time))


def _usable(case: Case) -> Statement | None:
    return (
        None
        if needs.support("residual_checks", case)
        else needs.residuals(case) or needs.no_wild_values(case)
    )


def _tests(fit: Fit, order: str | None) -> list[NamedTest | None]:
    """They are for one series of least-squares residuals."""
    if order is None or fit.spec.unit or "residual_checks" in fit.estimates.unsupported:
        return []
    if fit.design.column(order).nunique() < fit.design.n / 2:  # a panel
        return []
    rows = fit.design.row_order(order)
    return [durbin_watson(fit, rows), breusch_godfrey(fit, rows)]


CHECK = Check(
    "independence",
    "Independence",
    (_usable,),
    policy.ALPHA_GROUPS + policy.ALPHA_SERIES,
    measure,
    "order",
    "No standard error or change of model that Regress has does better here. More independent groups or a "
    "longer series would; until then, take these p-values as rough.",
    _tests,
)
