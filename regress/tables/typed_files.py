"""Formats whose columns come with their types: Parquet, SPSS, Stata and SAS."""

import io
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from regress.errors import RegressError
from regress.tables.categories import as_categories, parse_levels
from regress.tables.cells import excerpt
from regress.tables.interpret import interpret
from regress.tables.naming import unique_names
from regress.tables.options import ReadOptions
from regress.tables.sizes import check_bytes, check_shape
from regress.tables.table import Decision
from regress.tables.values import Settled, whole_if_possible
from regress.wording import listed, quoted

_LABEL_CHOICES = (("labels", "Categories, by label"), ("codes", "The codes"))
_PROGRAMS = {"sav": "SPSS", "por": "SPSS", "dta": "Stata", "sas7bdat": "SAS", "xport": "SAS"}


def read_parquet(raw: bytes, options: ReadOptions) -> tuple[dict[str, Settled], list[Decision]]:
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(raw))
        about = file.metadata
        check_shape(about.num_rows, about.num_columns)
        check_bytes(
            sum(about.row_group(g).total_byte_size for g in range(about.num_row_groups)),
            "Unpacked, the file is",
        )
        check_bytes(parquet_text_bytes(raw), "Unpacked, the file is")
        table = file.read()
        table.validate(full=True)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise _damaged("Parquet", error) from None
    # pandas stores its row labels last, under a name of its own.
    if table.column_names[-1:] == ["__index_level_0__"]:
        table = table.select([table.num_columns - 1, *range(table.num_columns - 1)])
        table = table.rename_columns(["", *table.column_names[1:]])
    return _settled(table, options)


def parquet_text_bytes(raw: bytes) -> int:
    """The size of the text columns once unpacked: one long text, stored once, may stand in every row."""
    import pyarrow.parquet as pq

    texts = [field.name for field in pq.read_schema(pa.BufferReader(raw)) if _is_text(field.type)]
    columns = pq.ParquetFile(pa.BufferReader(raw), read_dictionary=texts).read(texts).columns
    chunks = (chunk for column in columns for chunk in column.chunks if pa.types.is_dictionary(chunk.type))
    return sum(
        pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0 for chunk in chunks
    )


def read_labelled(
    raw: bytes, kind: str, catalog: bytes | None, options: ReadOptions
) -> tuple[dict[str, Settled], list[Decision]]:
    import pyreadstat

    def read(**settings: Any) -> tuple[Any, Any]:
        if kind != "por":
            settings["encoding"] = options.encoding
        return getattr(pyreadstat, f"read_{kind}")(io.BytesIO(raw), **settings)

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
    except (
        pyreadstat.ReadstatError,
        pyreadstat.PyreadstatError,
        ValueError,
        OverflowError,
        pa.ArrowException,
    ) as error:
        raise _damaged(_PROGRAMS[kind], error) from None
    check_shape(*frame.shape)
    settled, decisions = _settled(table, options)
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


def _damaged(program: str, error: Exception) -> RegressError:
    return RegressError(
        f"This {program} file is cut off or damaged ({quoted(excerpt(str(error)))}). Save it again."
    )


def _code(code: float | str) -> str:
    return code if isinstance(code, str) else f"{code:.15g}"


def _apply_labels(
    name: str, column: Settled, codes: pd.Series, labels: dict[Any, str], options: ReadOptions
) -> None:
    """Labels make categories, in the order of their codes. A scale labelled only in part stays a number."""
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


def _settled(table: pa.Table, options: ReadOptions) -> tuple[dict[str, Settled], list[Decision]]:
    if not table.num_rows or not table.num_columns:
        raise RegressError("The file has no rows of data.")
    column_names, decisions = unique_names(table.column_names)
    columns = dict(zip(column_names, table.columns, strict=True))
    text = {name: cells.cast(pa.string()) for name, cells in columns.items() if _is_text(cells.type)}
    # Declared as text and padded with zeros, these are codes and not amounts.
    text = {
        name: cells
        for name, cells in text.items()
        if not pc.any(pc.match_substring_regex(cells[:1000], r"^0\d+$")).as_py()
    }
    from_text = interpret(text, options)
    settled = {}
    for name, cells in columns.items():
        if column := from_text.get(name) or _native(name, cells, options):
            settled[name] = column
        else:
            decisions.append(
                Decision(
                    f"{quoted(name)} holds {quoted(excerpt(str(cells.type)))}, which no model can use, and is left out."
                )
            )
    if not settled:
        raise RegressError("The file has no column of numbers, dates or text.")
    return settled, decisions


def _is_text(kind: pa.DataType) -> bool:
    return pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind)


def _native(name: str, cells: pa.ChunkedArray, options: ReadOptions) -> Settled | None:
    kind = cells.type
    if pa.types.is_dictionary(kind) and _is_text(kind.value_type):  # declared categories keep their order
        return Settled(cells.to_pandas().cat.remove_unused_categories().cat.as_unordered())
    if pa.types.is_signed_integer(kind) and not cells.null_count:
        return Settled(pd.Series(cells.cast(pa.int64()).to_numpy(), copy=False))
    if pa.types.is_decimal(kind):
        cells = cells.cast(pa.string())  # a direct cast does not round to the nearest
    if (
        pa.types.is_integer(kind)
        or pa.types.is_floating(kind)
        or pa.types.is_decimal(kind)
        or pa.types.is_null(kind)
    ):
        return Settled(
            pd.Series(whole_if_possible(cells.cast(pa.float64(), safe=False).to_numpy()), copy=False)
        )
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        remarks = ["a model counts dates as days since 1970-01-01"] + [
            "times with a zone are turned into UTC"
        ] * bool(getattr(kind, "tz", None))
        return Settled(pd.Series(cells.cast(pa.timestamp("us"), safe=False).to_numpy()), remarks=remarks)
    if pa.types.is_duration(kind):
        return Settled(
            pd.Series(cells.to_numpy() / np.timedelta64(1, "s")), remarks=["durations are in seconds"]
        )
    try:
        words = cells.cast(pa.string())
    except pa.ArrowException:
        return None
    return Settled(*as_categories(name, parse_levels(words), options.of_column(name), set(), False))
