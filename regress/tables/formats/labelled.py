"""SPSS, Stata and SAS files, with their value labels and declared missing values."""

import io
from typing import Any

import pandas as pd
import pyarrow as pa

from regress.tables.formats.sizes import check_shape
from regress.tables.formats.typed_files import damaged, typed_columns
from regress.tables.options import ReadOptions
from regress.tables.table import Decision
from regress.tables.values.settling import Settled
from regress.wording import listed, quoted

_LABEL_CHOICES = (("labels", "Categories, by label"), ("codes", "The codes"))
_PROGRAMS = {"sav": "SPSS", "por": "SPSS", "dta": "Stata", "sas7bdat": "SAS", "xport": "SAS"}


def read_labelled(
    raw: bytes, kind: str, catalog: bytes | None, options: ReadOptions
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
        frame, _ = read(dates_as_pandas_datetime=True)
        labels = about.variable_value_labels
        if catalog and kind == "sas7bdat":
            formats = pyreadstat.read_sas7bcat(io.BytesIO(catalog))[1].value_labels
            labels = {
                name: formats[label] for name, label in about.variable_to_label.items() if label in formats
            }
        table = pa.Table.from_pandas(frame, preserve_index=False)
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
            _apply_labels(
                name, column, frame[written].replace("", None), labels[written], options.of_column(name)
            )
    return settled, decisions


def _code(code: float | str) -> str:
    return code if isinstance(code, str) else f"{code:.15g}"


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
