"""The steps again, on rows to predict, which may hold a step's result or the columns that it reads."""

from collections.abc import Collection, Iterable

from regress.design.design import Design
from regress.design.steps import actions
from regress.design.steps.action import Action


def steps_behind(
    design: Design, wanted: Iterable[str], given: Collection[str] = ()
) -> tuple[list[Action], list[str]]:
    """The steps that make what is wanted but not `given`, and the columns that they start from."""
    needed, chosen = dict.fromkeys(wanted), list[Action]()
    for action in reversed([each for each in actions(design.spec.preparation) if not each.changes_rows]):
        reads = action.reads(design.before_steps)
        made = [name for name in action.writes if name in needed and (name in reads or name not in given)]
        if made:
            chosen.insert(0, action.only_for(made))
            needed = dict.fromkeys(
                [*(name for name in needed if name not in made), *chosen[0].reads(design.before_steps)]
            )
    return chosen, list(needed)
