"""SPSS, Stata and SAS files, with their value labels and declared missing values."""

import io
import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from regress.tables.formats.labelled_sizes import check_xport_end, foresee
from regress.tables.formats.sizes import Allowance, check_shape
from regress.tables.formats.typed_files import damaged, typed_columns
from regress.tables.options import ReadOptions
from regress.tables.table import Decision
from regress.tables.values.dates import from_days
from regress.tables.values.settling import Settled
from regress.wording import count, listed, quoted

_LABEL_CHOICES = (("labels", "Categories, by label"), ("codes", "The codes"))
_PROGRAMS = {"sav": "SPSS", "por": "SPSS", "dta": "Stata", "sas7bdat": "SAS", "xport": "SAS"}
_NONANSWER_CHOICES = (("missing", "Read as missing"), ("keep", "Keep them"))
_NONANSWER = re.compile(
    r"(?i)\b(do(es)? ?n[o'’]?t know|refus(ed|al)|no (answer|response)|non-?response|missing|inapplicable"
    r"|not (applicable|asked|ascertained|answered|stated|available|in universe)|prefer not|can[no'’]+t choose"
    r"|wei(ß|ss) nicht|keine angabe|verweigert|trifft nicht zu|ne sait pas|no (sabe|contesta)|weet niet)\b"
    r"|^\W*(dk|n/a|iap|niu|nsp|unknown|refus|skipped|dk/\w+|ns/nc)\W*$"
)
_DAYS_TO_1970 = {"Stata": 3653, "SAS": 3653, "SPSS": 141_428}  # from 1960-01-01 and from 1582-10-14
# By program: a pattern of display formats, whether they show a date or a duration, and the units in a day.
_TIME_FORMATS = {
    "Stata": [
        (r"%-?t[cC][HhMSs:.ap]+$", "duration", 86_400_000),
        (r"%-?t[cC]", "date", 86_400_000),
        (r"%-?t?d", "date", 1),
    ],
    "SPSS": [(r"[DM]?TIME", "duration", 86_400), (r"[AEJS]?DATE|QYR|MOYR|WKYR|YMDHMS", "date", 86_400)],
    "SAS": [
        (r"TIME|TOD|HHMM|MMSS|HOUR|\w+8601TM", "duration", 86_400),
        (r"DATETIME|DATEAMPM|DT[A-Z]|NLDATM|\w+8601D[TZN]", "date", 86_400),
        (r"(NL|WORD|WEEK)?DAT[EX]|DDMMYY|MMDDYY|MMYY|MONYY|YY(MM|MON|Q)|JULIAN|\w+8601DA", "date", 1),
    ],
}
_STATA_MONTHS = {"m": 1, "q": 3, "h": 6}


def read_labelled(
    raw: bytes, kind: str, catalog: bytes | None, options: ReadOptions, allowance: Allowance
) -> tuple[dict[str, Settled], list[Decision]]:
    import pyreadstat

    def read(**settings: Any) -> tuple[Any, Any]:
        if kind != "por":
            settings["encoding"] = options.encoding
        return getattr(pyreadstat, f"read_{kind}")(io.BytesIO(raw), **settings)

    own_errors = pyreadstat.ReadstatError, pyreadstat.PyreadstatError
    try:
        _, about = read(metadataonly=True, **({"user_missing": True} if kind == "sav" else {}))
        check_shape(about.number_rows or 0, about.number_columns)
        if kind == "xport":
            check_xport_end(raw, about)
        foresee(read, about, raw, allowance)
        frame, _ = read(disable_datetime_conversion=True)  # pyreadstat knows few formats, and wraps times
        labels = about.variable_value_labels
        if catalog and kind == "sas7bdat":
            formats = pyreadstat.read_sas7bcat(io.BytesIO(catalog))[1].value_labels
            labels = {
                name: formats[label] for name, label in about.variable_to_label.items() if label in formats
            }
        stored, shown = about.readstat_variable_types, about.original_variable_types
        columns = [
            _by_format(cells, _PROGRAMS[kind], stored.get(name), shown.get(name) or "")
            for name, cells in frame.items()
        ]
        table = pa.table(columns, list(frame.columns))
    except (*own_errors, ValueError, OverflowError, pa.ArrowException) as error:
        raise damaged(_PROGRAMS[kind], error) from None
    check_shape(*frame.shape)
    settled, decisions = typed_columns(table, options)
    for (name, column), written in zip(settled.items(), frame.columns, strict=True):
        if ranges := about.missing_ranges.get(written):
            codes = (
                quoted(_code(r["lo"]) if r["lo"] == r["hi"] else f"{_code(r['lo'])} to {_code(r['hi'])}")
                for r in ranges
            )
            column.remarks.append(f"the file declares {listed(codes)} as missing")
        if labels.get(written) and column.values.dtype.kind != "M":
            own = options.of_column(name)
            answers = _without_nonanswers(
                name, column, frame[written].replace("", None), labels[written], own
            )
            _apply_labels(name, column, answers, labels[written], own)
    return settled, decisions


def _by_format(cells: pd.Series, program: str, stored: str | None, shown: str) -> pa.Array:
    """A column in the type that its storage and its display format give it."""
    if cells.dtype.kind not in "iuf":
        return pa.array(cells)
    values = cells.to_numpy(float, na_value=np.nan)
    if period := re.match(r"%-?t([wmqh])", shown):  # Stata counts periods from 1960, with 52 weeks a year
        counts = np.nan_to_num(values).clip(-1e5, 1e5).astype(np.int64)
        months, weeks = (
            (counts // 52 * 12, counts % 52) if period[1] == "w" else (counts * _STATA_MONTHS[period[1]], 0)
        )
        days = (np.datetime64("1960-01") + months).astype("datetime64[D]").astype(np.int64) + 7 * weeks
        return pa.array(from_days(np.where(np.isnan(values), np.nan, days)))
    for pattern, meaning, per_day in _TIME_FORMATS[program]:
        if re.match(pattern, shown):
            if meaning == "duration":
                return pa.array(pd.to_timedelta(values * (86_400 / per_day), "s"))
            return pa.array(from_days(values / per_day - _DAYS_TO_1970[program]))
    return pa.array(cells.astype(np.float32) if stored == "float" else cells)


def _code(code: float | str) -> str:
    return code if isinstance(code, str) else f"{code:.15g}"


def _without_nonanswers(
    name: str, column: Settled, codes: pd.Series, labels: dict[Any, str], options: ReadOptions
) -> pd.Series:
    """Codes labelled "Don't know" or the like become missing, in the column and in the codes returned.

    In any language, a labelled code such as 99 or -1 beyond all unlabelled values is a nonanswer too.
    """
    used = pd.Series(codes.dropna().unique())
    measured = used[~used.isin(list(labels))]
    worded = {code for code in used if _NONANSWER.search(str(labels.get(code, "")))}
    placed = set()
    if used.dtype.kind in "iuf" and len(measured) > 2:
        placed = {code for code in used if code in labels and re.fullmatch(r"-\d+|9+[6-9]", _code(code))}
        placed = {code for code in placed if code < 0 <= measured.min() or code > 1.2 * measured.max()}
    if not (found := sorted(worded | placed)):
        return codes
    choice, is_nonanswer = options.nonanswers or "missing", codes.isin(found)
    shown = listed((f"{_code(code)} = {quoted(labels[code])}" for code in found), 4, len(found))
    rows = count(is_nonanswer.sum(), "row")
    outcome = "read as missing" if choice == "missing" else "kept"
    note = f"In {quoted(name)}, codes for no answer are {outcome} in {rows}: {shown}."
    doubtful = bool(placed - worded) and not options.nonanswers
    column.decisions.append(Decision(note, "nonanswers", choice, _NONANSWER_CHOICES, name, doubtful))
    if choice == "keep":
        return codes
    column.values = column.values.mask(is_nonanswer)
    return codes.mask(is_nonanswer)


def _apply_labels(
    name: str, column: Settled, codes: pd.Series, labels: dict[Any, str], options: ReadOptions
) -> None:
    """A fully labelled column becomes a category, in the order of its codes. Others keep their numbers."""
    positions, used = pd.factorize(codes, sort=True)
    labelled = used.isin(list(labels))
    if not labelled.any():
        return
    choice = options.value_labels or ("labels" if labelled.all() else "codes")
    if choice == "labels":
        words = pd.Index([str(labels.get(code) or _code(code)) for code in used])
        shared = words.duplicated(keep=False)  # two codes with one label stay two categories
        levels = [
            f"{word} ({_code(code)})" if twice else word
            for word, code, twice in zip(words, used, shared, strict=True)
        ]
        column.values = pd.Series(pd.Categorical.from_codes(positions, pd.Index(levels)))
        note = f"{quoted(name)} is read as categories, by its value labels."
    else:
        shown = listed(
            (f"{_code(code)} = {quoted(labels[code])}" for code in used[labelled]), 3, int(labelled.sum())
        )
        note = f"{quoted(name)} keeps its codes. The file labels {shown}."
    column.decisions.append(Decision(note, "value_labels", choice, _LABEL_CHOICES, name))
