"""`regress check PROJECT FILE` holds a saved model against new rows whose responses are known."""

from regress.cli import MATTERS, terminal
from regress.cli.opening import names_project, open_file
from regress.cli.parser import Parser
from regress.errors import RegressError
from regress.wording import quoted


def run(words: list[str]) -> int:
    parser = Parser(
        prog="regress check",
        description="Check a saved model on new rows with known responses. The exit status is "
        f"{MATTERS} if a finding matters, 1 if the check cannot be made, and otherwise 0.",
    )
    parser.add_argument("project", metavar="PROJECT", help="a .regress project")
    parser.add_argument("file", metavar="FILE", help="the new rows, which are read like the project's own")
    parser.add_argument("--json", action="store_true", help="print JSON, with every digit")
    arguments = parser.parse_args(words)

    from regress.design.new_rows import read_new_rows
    from regress.diagnosis.monitoring.result import check
    from regress.inference.fit import Fit

    if not names_project(arguments.project):
        raise RegressError(
            f"Cannot open {quoted(arguments.project)} as a project. Save one on the Share page, or with "
            "`fit.save`, and name it first."
        )
    analysis = open_file(arguments.project, None, {})
    if not analysis.spec.formula:
        raise RegressError("This project has no model yet.")
    table = read_new_rows(arguments.file, analysis.table)
    checked = check(Fit(analysis.table.frame, analysis.spec), table.frame)
    if arguments.json:
        from regress.cli.json_output import checked_json

        print(checked_json(table, checked))
    else:
        print(terminal.printable(terminal.checked_text(table, checked)))
    return MATTERS if checked.matters else 0
