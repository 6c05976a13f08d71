"""`regress exercises FILE FORMULA --students N` writes homework."""

from pathlib import Path

from regress.cli.arguments import add_analysis_arguments, analysis_from
from regress.cli.parser import Parser
from regress.cli.terminal import printable
from regress.errors import RegressError
from regress.export.spreadsheet import csv_bytes
from regress.inference.fit import Fit
from regress.labs.exercises import homework, numbered, roster
from regress.wording import count, quoted


def run(words: list[str]) -> int:
    parser = Parser(
        prog="regress exercises",
        description="Write each student a table with your covariates and a planted fault, and an answer key.",
    )
    parser.add_argument("file", metavar="FILE", help="a table, or a .regress project")
    parser.add_argument("formula", nargs="?", metavar="FORMULA", help="such as 'y ~ a + log(b)'")
    who = parser.add_mutually_exclusive_group(required=True)
    who.add_argument("--students", type=int, metavar="N", help="how many")
    who.add_argument("--roster", type=Path, metavar="FILE", help="UTF-8 text with one student on each line")
    parser.add_argument("--out", type=Path, default=Path("exercises"), metavar="DIR", help="a new folder")
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="another seed gives other tables")
    add_analysis_arguments(parser)
    arguments = parser.parse_intermixed_args(words)
    folder = arguments.out.expanduser()
    if folder.exists():
        raise RegressError(f"{quoted(str(folder))} exists already. Give a new folder with --out.")
    try:
        listed = arguments.roster and arguments.roster.expanduser().read_text("utf-8-sig")
        students = numbered(arguments.students) if listed is None else roster(listed)
        analysis = analysis_from(arguments)
        tables = dict(homework(Fit(analysis.table.frame, analysis.spec), students, arguments.seed))
        (folder / "students").mkdir(parents=True)
        for name, table in tables.items():
            (folder / name).write_bytes(csv_bytes(table))
    except UnicodeDecodeError:
        raise RegressError("Save the roster as UTF-8 text.") from None
    except OSError as error:
        raise RegressError(f"Cannot use {quoted(str(error.filename))}: {error.strerror}.") from None
    print(printable(f"Wrote {count(len(students), 'table')} to {folder / 'students'}."))
    print(
        printable(f"Students fit: {tables['key.csv']['formula'][0]}\nKeep {folder / 'key.csv'} to yourself.")
    )
    return 0
