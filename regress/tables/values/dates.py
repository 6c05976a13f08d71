"""A column of text to dates. Each distinct cell is taken apart once, by one regular expression."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from regress.tables.values import missing

_MONTH_NAMES = (
    "jan january januar janv janvier ene enero gen gennaio",
    "feb february februar févr février febrero febbraio fev",
    "mar march mär märz mrz mars marzo",
    "apr april avr avril abr abril aprile",
    "may mai mayo mag maggio",
    "jun june juni juin junio giu giugno",
    "jul july juli juil juillet julio lug luglio",
    "aug august août ago agosto",
    "sep sept september septembre septiembre set settembre",
    "oct october okt oktober octobre octubre ott ottobre",
    "nov november novembre noviembre",
    "dec december dez dezember déc décembre dic diciembre dicembre",
)
_MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_NAME = "|".join(sorted(_MONTHS, key=len, reverse=True))
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_TIME = (
    r"(?:(?:t|,? +|:)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
    r" ?(?:z|utc|gmt)?(?:(?P<zone_sign>[-+])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?)?)?"
)
_YEAR = r"(?P<year>\d{4}|\d\d)"
# Where the parts are called first, middle and last, the order decides which is which.
_SPELLINGS = (
    r"(?P<year>\d{4})(?:[-/.年년] ?)(?P<month>\d\d?)(?:[-/.月월] ?)(?P<day>\d\d?)[日일.]?",
    r"(?P<first>\d\d?)[-/](?P<middle>\d\d?)[-/](?P<last>\d{4}|\d\d)",
    r"(?P<first>\d\d?)\. ?(?P<middle>\d\d?)\. ?(?P<last>\d{4})",
    r"(?P<first>\d\d)\.(?P<middle>\d\d)\.(?P<last>\d\d)",  # unpadded, it would be a version number
    rf"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?P<name>{_NAME})\.?,?[-/ ]?{_YEAR}",
    rf"(?P<name>{_NAME})\.?[-/ ](?P<day>\d\d?)(?:st|nd|rd|th)?(?:, ?|[-/ ]){_YEAR}",
    rf"(?P<year>\d{{4}})[-/ ](?P<name>{_NAME})(?:[-/ ](?P<day>\d\d?))?",
    rf"(?P<name>{_NAME})\.?[-/ ](?P<year>\d{{4}})",
    r"(?P<year>(?:1[89]|2[01])\d\d)(?:[-/](?P<month>\d\d)|年(?P<short_month>\d\d?)月)",
    r"(?P<month>\d\d)/(?P<year>(?:19|20)\d\d)",
    rf"(?P<name>{_NAME})[-'](?P<year>\d\d)",  # as Excel shows a month
    r"(?P<year>(?:1[89]|2[01])\d\d)[-/ :]?(?:q(?P<quarter>\d)|m(?P<month>\d\d?)|w(?P<week>\d\d))",
    r"q(?P<quarter>\d)[-/ ](?P<year>(?:1[89]|2[01])\d\d)",
)
PATTERNS = tuple(rf"^{_WEEKDAY}{spelling}{_TIME}$" for spelling in _SPELLINGS)
_ORDERS = {
    "dmy": ("last", "middle", "first"),
    "mdy": ("last", "first", "middle"),
    "ymd": ("first", "middle", "last"),
}
SPREADSHEET_ORIGIN = 25_569  # a spreadsheet's number for 1970-01-01
_CENTURY_PIVOT = 69  # as strptime: 69 is 1969, and 68 is 2068


@dataclass
class Dates:
    readings: dict[str, np.ndarray]  # by order; under "" alone when no cell depends on the order
    blank: np.ndarray  # a mask of the cells that are empty or say so
    example: str = ""  # a cell that depends on the order
    zoned: bool = False
    short_years: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))  # a mask of the cells

    def best_orders(self) -> list[str]:
        """The orders that read the most cells. Year first counts only when nothing else does."""
        read = {order: np.count_nonzero(~np.isnat(values)) for order, values in self.readings.items()}
        best = [order for order, amount in read.items() if amount == max(read.values())]
        return [order for order in best if order != "ymd"] or best


def parse_dates(cells: pa.ChunkedArray) -> Dates:
    try:
        return Dates({"": cells.cast(pa.timestamp("us")).to_numpy()}, cells.is_null().to_numpy())
    except pa.ArrowInvalid:
        pass  # not all in ISO form
    encoded = cells.combine_chunks().fill_null("").dictionary_encode()
    codes, distinct = encoded.indices.to_numpy(), pc.utf8_lower(pc.utf8_trim_whitespace(encoded.dictionary))
    blank = pc.is_in(distinct, pa.array(missing.ALL)).to_numpy(zero_copy_only=False)
    readings = {order: np.full(len(distinct), np.datetime64("NaT", "us")) for order in _ORDERS}
    dates = Dates({}, blank[codes])
    unread, is_short = np.flatnonzero(~blank), np.zeros(len(distinct), bool)
    for pattern in PATTERNS:
        matches = pc.match_substring_regex(distinct.take(unread), pattern).to_numpy(zero_copy_only=False)
        found, unread = unread[matches], unread[~matches]
        if not len(found):
            continue
        parts = _parts(pc.extract_regex(distinct.take(found), pattern))
        dates.zoned |= bool(np.any(parts["zone_hour"] > 0))
        is_short[found] = parts.get("year", parts.get("last", 0)) < 100
        for order, roles in _ORDERS.items():
            year, month, day = (
                parts[role] for role in (roles if "first" in parts else ("year", "month", "day"))
            )
            readings[order][found] = _assemble(year, month, day, parts)
        if "first" in parts and not dates.example:
            dates.example = distinct[found[0]].as_py()
    dates.short_years = is_short[codes]
    chosen = readings if dates.example else {"": readings["dmy"]}
    dates.readings = {order: values[codes] for order, values in chosen.items()}
    return dates


def _parts(fields: pa.StructArray) -> dict[str, np.ndarray]:
    """Each named part as a number, NaN where the cell has none."""
    words = {"name": _MONTHS, "half": {"am": 0, "pm": 12}, "zone_sign": {"+": 1, "-": -1}}
    parts = {}
    for name, text in zip(fields.type.names, fields.flatten(), strict=True):
        if name in words:
            values = pa.array(words[name].values()).take(pc.index_in(text, pa.array(words[name])))
        else:
            values = pc.if_else(pc.equal(text, ""), None, text)
        parts[name] = values.cast(pa.float64()).to_numpy(zero_copy_only=False)
    absent = np.full(len(fields), np.nan)
    parts["month"] = np.fmax(parts.get("month", absent), parts.get("name", parts.get("short_month", absent)))
    parts["month"] = np.fmax(parts["month"], 3 * parts.get("quarter", absent) - 2)
    parts["day"] = np.nan_to_num(parts.get("day", absent), nan=1)
    if (has_week := ~np.isnan(parts.get("week", absent))).any():  # ISO week 1 holds the 4th of January
        fourth = (parts["year"] - 1970).astype(np.int64).view("datetime64[Y]").astype("datetime64[D]") + 3
        weeks = np.nan_to_num(parts["week"]).astype(np.int64) - 1
        mondays = pd.DatetimeIndex(np.busday_offset(fourth, weeks, "backward", "Mon"))
        for part in ("year", "month", "day"):
            parts[part] = np.where(has_week, getattr(mondays, part), parts[part])
    return parts


def _assemble(
    year: np.ndarray, month: np.ndarray, day: np.ndarray, parts: dict[str, np.ndarray]
) -> np.ndarray:
    year = np.where(year < 100, year + np.where(year < _CENTURY_PIVOT, 2000, 1900), year)
    months = ((year - 1970) * 12 + month - 1).astype(np.int64).view("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype(np.int64).view("timedelta64[D]")
    hour, minute, second, zone_sign, zone_hour, zone_minute = (
        np.nan_to_num(parts[name])
        for name in ("hour", "minute", "second", "zone_sign", "zone_hour", "zone_minute")
    )
    valid = (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    valid &= (hour <= 24) & (minute < 60) & (second < 61)
    hour = np.where(np.isnan(parts["half"]), hour, hour % 12 + parts["half"])
    seconds = 3600 * hour + 60 * minute + second - zone_sign * (3600 * zone_hour + 60 * zone_minute)
    moments = days + np.rint(seconds * 1e6).astype(np.int64).view("timedelta64[us]")
    return np.where(valid, moments, np.datetime64("NaT", "us"))


def from_days(days: np.ndarray) -> np.ndarray:
    """Days since 1970-01-01 as dates, to the millisecond; NaT far outside history."""
    valid = np.abs(days) < 700_000
    moments = (np.rint(np.where(valid, days, 0) * 86_400_000).astype(np.int64) * 1000).view("datetime64[us]")
    return np.where(valid, moments, np.datetime64("NaT", "us"))


def from_compact(values: np.ndarray) -> np.ndarray:
    """20240131 as a date; NaT for any number that is not of that form."""
    whole = np.where((values >= 18000101) & (values < 22000101) & (np.floor(values) == values), values, 0)
    no_time = dict.fromkeys(
        ("hour", "minute", "second", "half", "zone_sign", "zone_hour", "zone_minute"), np.array(np.nan)
    )
    return _assemble(whole // 10000, whole // 100 % 100, whole % 100, no_time)
