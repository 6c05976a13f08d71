"""The ways a cell says that it holds nothing."""

# Missing wherever they stand.
ALWAYS = frozenset(
    {"", "n/a", "n.a.", "null", "nan", "nat", "<na>", "\\n", ".", "..", "-", "--", "–", "—", "−"}
    | {":", ": c", ": u", ": z"}  # Eurostat's, with its flags
)
DASHES = ("-", "–", "—", "−")
UNCOMPUTED = "#UNCOMPUTED"  # what the workbook reader writes for a formula that has no result
SPREADSHEET_ERRORS = frozenset(
    {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!", "#nv", "#wert!"}
    | {UNCOMPUTED.lower()}
)
# Missing among numbers, but among words they may be a level: North America, no discount.
AMONG_NUMBERS = frozenset({"na", "none", "?", "missing"})
ALL = ALWAYS | SPREADSHEET_ERRORS | AMONG_NUMBERS


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in ALL


def from_shape(shape: str) -> str:
    """A shape writes every digit as 9, so `#DIV/0!` must get its 0 back."""
    return shape.replace("/9!", "/0!")
