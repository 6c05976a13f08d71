"""A table's first rows, and what each of them looks like beside the rest: data, names or units."""

import re
from collections import Counter
from itertools import pairwise

from regress.tables.layout.cells import VALUES, cell_kind, filled, has_cells, is_rule
from regress.tables.values.shapes import shape_of

_JUDGED_COLUMNS = 100
_UNIT = re.compile(
    r"[(\[{].*[)\]}]|\d+[sdn]|in .{1,12}|.{0,6}[%°/$€£²³µμ^].{0,8}|[-–1]|[kMGmcdnuh]?(g"
    r"|m|s|l|L|N|Pa|W|Wh|J|V|A|Hz|K|C|F|t|M|mol)[23]?"
    r"|(?i:sec|min|h|hrs?|d|yrs?|(second|minute|hour|day|week|month"
    r"|year|unit|count|lb|point)s?|ppm|ppb|bar|psi|rpm"
    r"|mmhg|mph|mpg|hp|ft|in|oz|ha|kcal|bpm|db|deg ?[cf]?|usd|eur|gbp|pcs)"
)


class Head:
    """Rows go by index. `used` lists the mostly filled columns, `typed` those of numbers or dates."""

    def __init__(self, rows: list[list[str]], width: int) -> None:
        self.rows = rows
        self.present = [index for index, row in enumerate(rows) if has_cells(row) and not is_rule(row)]
        self.fits = [_fits(row, width) for row in rows]
        offset = min(
            (next(i for i, cell in enumerate(rows[r]) if cell.strip()) for r in self.present), default=0
        )
        judged = range(offset, min(width, offset + _JUDGED_COLUMNS))
        # A short row of names lacks its first cell, as in R's files, unless the data end in a separator.
        ends_blank = not any(row[-1].strip() for row in rows if len(row) == width)
        gaps = ([""] * (width - len(row)) for row in rows)
        padded = (row + gap if ends_blank else gap + row for row, gap in zip(rows, gaps, strict=True))
        self.cells = [[row[column].strip() for column in judged] for row in padded]
        self.kinds = [[cell_kind(cell) for cell in row] for row in self.cells]
        regular = [self.kinds[index] for index in self.present if self.fits[index]]
        lower = regular[max(len(regular) // 3, min(1, len(regular) - 1)) :]
        tallies = [Counter(column) for column in zip(*lower, strict=True)]
        self.used = [i for i, tally in enumerate(tallies) if 2 * tally["blank"] <= len(lower)]
        self.typed = {
            i: max(VALUES, key=tally.__getitem__)
            for i, tally in enumerate(tallies)
            if tally["number"] + tally["date"] > tally["word"]
        }

    def filled_cells(self, index: int) -> int:
        return sum(self.kinds[index][column] != "blank" for column in self.used)

    def words(self, index: int) -> int:
        """Counts words over the values. A date over numbers names its column, so it counts too."""
        kinds = self.kinds[index]
        return sum(
            kinds[at] == "word" or (kinds[at], kind) == ("date", "number") for at, kind in self.typed.items()
        )

    def values(self, index: int) -> int:
        return sum(self.kinds[index][column] == kind for column, kind in self.typed.items())

    def is_full(self, index: int) -> bool:
        only_corner_blank = (
            self.used and self.kinds[index][self.used[0]] == "blank" and self.filled_cells(index)
        )
        enough = self.filled_cells(index) >= max(min(2, len(self.used)), len(self.used) / 2)
        return self.fits[index] and bool(enough or (len(self.used) == 2 and only_corner_blank))

    def is_data(self, index: int) -> bool:
        return (
            self.is_full(index)
            and self.values(index) > self.words(index)
            and not self.has_numeric_names(index)
        )

    def has_numeric_names(self, index: int) -> bool:
        """The first row holds whole numbers in order, and they are years, 0, 1, 2, or unlike those below."""
        cells = {at: cell for at, cell in enumerate(self.cells[index]) if self.kinds[index][at] in VALUES}
        if len(cells) < 2 or not all(re.fullmatch(r"\d{1,4}", cell) for cell in cells.values()):
            return False
        numbers = [int(cell) for cell in cells.values()]
        steps = [after - before for before, after in pairwise(numbers)]
        if not self._may_hold_names(index) or min(steps) <= 0 <= max(steps):
            return False
        are_years = all(1800 <= number <= 2200 for number in numbers)
        if numbers == list(range(len(numbers))) or (are_years and min(steps) > 0 and max(steps) <= 10):
            return True
        judged = [at for at in cells if at in self.used]
        unlike = sum(self._is_unlike_below(index, at) for at in judged)
        return 2 * unlike > len(judged) and (are_years or len(cells) > 2 or "word" in self.kinds[index])

    def _may_hold_names(self, index: int) -> bool:
        """No row above could be the names or data. A heading over a group of columns leaves gaps."""
        above = (row for row in self.present if row < index and self.is_full(row))
        return self.is_full(index) and not any(
            self.values(row)
            or len(set(filled(self.rows[row]))) >= len(self.used) - (not self.cells[row][self.used[0]])
            for row in above
        )

    def _is_unlike_below(self, index: int, column: int) -> bool:
        """Whether a whole number is of another kind than the numbers below it, or far outside their range."""
        below = [
            row[column] for row in self.cells[index + 1 :] if re.fullmatch(r"-?\d+([.,]\d+)?", row[column])
        ]
        if len(below) < 3:
            return False
        values, number = [float(cell.replace(",", ".")) for cell in below], int(self.cells[index][column])
        low, high = min(values), max(values)
        is_lone_year = 1800 <= number <= 2200 and sum(1800 <= v <= 2200 for v in values) < len(values) / 2
        # Times such as 0, 15, 30 and 60 are all round, which measurements seldom are.
        are_round = self.values(index) > 2 and all(c[-1:] in "05" for c in self.cells[index] if c.isdigit())
        is_lone_round = are_round and sum(value % 5 == 0 for value in values) < len(values) / 2
        has_decimals = sum(not cell.isdigit() for cell in below) > 0.8 * len(below)
        return is_lone_year or is_lone_round or has_decimals or max(low - number, number - high) > high - low

    def resembles_data(self, index: int) -> bool:
        """Whether one of the row's labels recurs below, digits aside, as `S1` does over `S2` and `S3`."""
        below = [row for row in range(index + 1, len(self.rows)) if self.values(row)]
        return any(
            shape_of(self.cells[index][at]) in {shape_of(self.cells[row][at]) for row in below}
            for at in self.used
            if at not in self.typed and self.cells[index][at]
        )

    def is_annotation(self, index: int, follows_one: bool) -> bool:
        """A row under the names that describes the columns: units, a question's wording, a ticker."""
        if self.is_units(index):
            return True
        if not self.typed or self.values(index) or self.resembles_data(index):
            return False
        lacks_key = self.used[:1] == [min(self.typed)] and not self.cells[index][self.used[0]]
        continues = follows_one and (self.words(index) > 0 or self.filled_cells(index) == 1)
        return continues or self.words(index) > 1 or (lacks_key and self.filled_cells(index) > 1)

    def is_units(self, index: int) -> bool:
        cells = filled(self.rows[index])
        units = [cell for cell in cells if _UNIT.fullmatch(cell)]
        if not self.typed or any(
            cell_kind(cell) in VALUES and (cell != "1" or self.words(index) < 2) for cell in cells
        ):
            return False
        if self.words(index) > 1:
            return 2 * len(units) >= self.words(index)
        return len(units) == len(cells) and (self.words(index) == 1 or set(cells) <= {"-", "–"})

    def is_names(self, index: int) -> bool:
        """Several different words stand over the values. One repeated word (`lost, lost`) is data."""
        return (
            self.words(index) > 1
            and not self.values(index)
            and len(set(filled(self.rows[index]))) > self.filled_cells(index) - self.words(index) + 1
        )

    def after(self, index: int) -> int | None:
        return next((other for other in self.present if other > index), None)


def _fits(row: list[str], width: int) -> bool:
    """Names may be one fewer than the cells, as R writes them."""
    if len(row) == width - 1:
        return not all(cell_kind(cell) in VALUES for cell in row[-1:]) or all(map(str.isdigit, row))
    return len(row) >= width and not filled(row[width:])
