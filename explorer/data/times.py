"""Cells as moments: numbers, dates, times of day, or never."""

import re
import warnings
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from explorer.data import numerals
from explorer.data.clock import Clock
from explorer.data.options import Ambiguous, ReadOptions
from explorer.data.table import MONTH, Table, quoted
from explorer.errors import InputError

TIME_OF_DAY = r"[0-9]{1,5}:[0-5][0-9](:[0-5][0-9](\.[0-9]{1,9})?)?"
_HINT = "If it means 'never', name it in the option data.never."
_PACKED_DATE = r"(1[89]|20)\d\d(0[1-9]|1[0-2])"
_THREE_PARTS = r"^(\d{1,2})[-/.] ?(\d{1,2})[-/.] ?(\d{4}|\d\d)(?:,?([ T].*))?$"
_ORDERS = {"day-first": r"\3-\2-\1\4", "month-first": r"\3-\1-\2\4", "year-first": r"\1-\2-\3\4"}
_IN_WORDS = rf"(?i).*({MONTH}).*\d\d.*|\d{{4}}-\d+-\d+ .*([ap]m|utc|gmt)|\d{{4}}-?q[1-4]"
_SENTINELS = [0, 99, 999, 9999, 99999, 999999, 99999999, -1, -9, -99, -999, -9999]
_SENTINEL_DATES = [
    "0001-01-01",
    "1899-12-30",
    "1899-12-31",
    "1900-01-01",
    "1970-01-01",
    "9999-12-31",
]


def parse_moments(table: Table, cells: np.ndarray, options: ReadOptions) -> np.ndarray:
    """The cells as float64 or as datetime64, with NaN or NaT for never."""
    texts = _without_codes(numerals.present(table, cells), options.never)
    numeric = texts.str.fullmatch(numerals.NUMBER)
    packed = len(texts) > 1 and any(
        texts.str.fullmatch(_PACKED_DATE + day).all() for day in ("", r"(0[1-9]|[12]\d|3[01])")
    )
    if len(texts) and texts.str.fullmatch(TIME_OF_DAY).all():
        spans = pd.to_timedelta(texts.str.replace(r"^(\d+:\d+)$", r"\1:00", regex=True))
        values = spans.dt.total_seconds()
    elif packed:
        dashed = texts.str[:4] + "-" + texts.str[4:6] + "-" + texts.str[6:].replace("", "01")
        values = _parse_dates(table, cells, dashed, options.date_order)
    elif numeric.sum() >= table.time_like[texts.index[~numeric]].sum():
        cause = f"is not a number like the other times. {_HINT}"
        values = numerals.parse_numbers(table, cells, texts, options.decimal, cause)
    else:
        values = _parse_dates(table, cells, texts, options.date_order)
    return values.reindex(table.texts.index).to_numpy()[cells]


def _without_codes(texts: pd.Series, never: str) -> pd.Series:
    if not never:
        return texts
    listed = re.split(r"\s*[,;]\s*", never) + re.split(r"[,;\s]+", never)
    codes = numerals.plain(pd.Series(listed, dtype="str"))
    numbers = numerals.as_numbers(texts.str.replace(r",(0\d?)$", r".\1", regex=True), "point")
    named = texts.str.lower().str.removesuffix(" 00:00:00").isin(codes.str.lower())
    return texts[~(named | numbers.isin(numerals.as_numbers(codes, "point").dropna()))]


def _dates(texts: pd.Series) -> pd.Series:
    """Texts that put the year first or name the month, as UTC; NaT where they are no date."""
    texts = texts.str.replace(r"^(\d{4})[/.](\d\d?)[/.]", r"\1-\2-", regex=True)
    texts = texts.str.replace(r"^(\d\d?)[-/](\d{4})$", r"\2-\1", regex=True)
    texts = texts.str.replace(r"(?i)^([a-z]{3})-(\d\d)$", r"1-\1-\2", regex=True)  # Excel's Jan-24
    # Midnights are dates, whose grid an offset for summer time would break.
    midnight = r"[T ]00:00(:00(\.0+)?)? ?(Z|[-+]\d\d:?\d\d)$"
    if texts.str.count(midnight).all():
        texts = texts.str.replace(midnight, "", regex=True)
    how: dict[str, Any] = {"utc": True, "errors": "coerce"}
    iso = texts.where(texts.str.match(r"\d{4}[-/]\d"))
    dates = pd.to_datetime(iso, format="ISO8601", **how).dt.as_unit("us")
    left = texts[dates.isna() & (texts.str.len() < 60)]
    worded = left[left.str.fullmatch(_IN_WORDS)]
    if len(worded):
        with warnings.catch_warnings(action="ignore"):
            found = pd.to_datetime(worded, format="mixed", **how).dt.as_unit("us")
        dates = dates.fillna(found[found.dt.year > 1])  # year 1 stands in for a missing year
    return dates.dt.tz_localize(None)


def _in_order(texts: pd.Series, order: str) -> pd.Series:
    swapped = texts.str.replace(_THREE_PARTS, _ORDERS[order], regex=True)
    # Events lie in the past, which settles the century of a two-digit year.
    century = np.where(swapped.str[:2] > f"{date.today():%y}", "19", "20")
    return _dates(swapped.mask(swapped.str.match(r"\d\d-\d+-\d"), century + swapped))


def _parse_dates(table: Table, cells: np.ndarray, texts: pd.Series, order: str) -> pd.Series:
    unordered = texts.str.match(_THREE_PARTS)
    if order != "auto":
        dates = _in_order(texts, order)
    elif not unordered.any():
        dates = _dates(texts)
    else:
        dates, other = _in_order(texts, "day-first"), _in_order(texts, "month-first")
        dotted = texts[unordered].str.match(r"\d+\.").all()  # 01.02.2024 is never month-first
        if other.count() > dates.count():
            dates = other
        elif other.count() == len(texts) and not dotted and (dates != other).any():
            place, text = numerals.first_place(table, cells, texts.index[dates != other])
            question = f"{place}: does the day or the month come first in {text}?"
            raise Ambiguous("date_order", question, ["day-first", "month-first"])
    if dates.hasnans:
        cause = f"is not a date like the other times. {_HINT}"
        numerals.refuse(table, cells, texts.index[dates.isna()], cause)
    return dates


def suspicious_codes(moments: np.ndarray) -> list[str]:
    """Usual codes for 'never' that occur, and lie apart from all the other moments."""
    distinct = pd.unique(moments)
    dated = distinct.dtype.kind == "M"
    codes = np.array(_SENTINEL_DATES, distinct.dtype) if dated else np.array(_SENTINELS, float)
    coded = np.isin(distinct, codes)
    found = []
    for code in np.sort(distinct[coded]):
        rest = distinct[~coded] if (~coded).any() else distinct[distinct != code]
        if len(rest):
            low, high = rest.min(), rest.max()
            gap = max(low - code, code - high)
            if dated:
                apart = gap > max(high - low, np.timedelta64(3650, "D"))
            else:
                apart = code < 0 <= low or gap > max(2 * (high - low), 50)
            if apart:
                found.append(str(code.astype("M8[D]")) if dated else f"{code:.0f}")
    return found


def parse_until(text: str, clock: Clock | None, order: str) -> float:
    """The time at which observation ends. A year, month or day counts to its last moment."""
    texts = numerals.plain(pd.Series([text], dtype="str"))
    if clock is None:
        number = numerals.as_numbers(texts, "point").fillna(numerals.as_numbers(texts, "comma"))
        if number.hasnans:
            raise InputError(f"The times are numbers, and data.until, {quoted(text)}, is not.")
        return float(number[0])
    year = bool(re.fullmatch(r"[0-9]{4}", text))
    texts = texts + "-01" if year else texts
    orders = ["day-first", "month-first"] if order == "auto" else [order]
    readings = {_in_order(texts, each)[0] for each in orders} - {pd.NaT}
    if len(readings) != 1:
        raise InputError(f"Write data.until, {quoted(text)}, as a date like 2024-01-31.")
    moment = np.datetime64(readings.pop(), "us")
    if ":" not in text:
        span = "Y" if year else "M" if len(re.findall(r"\d+|[A-Za-z]+", text)) < 3 else "D"
        following = moment.astype(f"M8[{span}]") + np.array(1, f"m8[{span}]")
        moment = following - np.timedelta64(1, "us")
    return float(clock.times(np.array([moment]))[0])
