"""How dates become numbers."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

_CODES = {"year": "Y", "month": "M", "day": "D", "hour": "h", "minute": "m", "second": "s"}


@dataclass(frozen=True)
class Clock:
    """A time is a count of `unit`s since `origin`, an ISO date. Years are calendar years."""

    unit: str
    origin: str

    @classmethod
    def fitting(cls, dates: np.ndarray) -> Clock:
        """The coarsest clock on which all the dates are whole, so that their grid stays even."""
        days, months = dates.astype("M8[D]"), dates.astype("M8[M]")
        same_day = np.ptp(days - months) == np.timedelta64(0)
        month_ends = ((days + np.timedelta64(1, "D")).astype("M8[M]") != months).all()
        if np.ptp(dates - days) > np.timedelta64(0):
            whole = (u for u in ("hour", "minute") if (dates.astype(_kind(u)) == dates).all())
            unit = next(whole, "second")
        elif not (same_day or month_ends):
            unit = "day"
        elif np.ptp(months.astype(np.int64) % 12):
            unit = "month"
        else:
            return cls("year", "0000")
        return cls(unit, str(dates.min().astype(_kind(unit))))

    def __str__(self) -> str:
        return "calendar years" if self.unit == "year" else f"{self.unit}s since {self.origin}"

    def times(self, dates: np.ndarray) -> np.ndarray:
        """Dates as times, rounded down to the unit unless that is the second; NaT gives NaN."""
        whole = dates if self.unit == "second" else dates.astype(_kind(self.unit))
        return (whole - np.datetime64(self.origin)) / np.timedelta64(1, _CODES[self.unit])  # type: ignore[call-overload]

    def dates(self, times: np.ndarray) -> np.ndarray:
        """The start of the year, month, day and so on in which each time falls (datetime64)."""
        steps = np.floor(times).astype(np.int64).astype(f"m8[{_CODES[self.unit]}]")
        return (np.datetime64(self.origin) + steps).astype("M8[s]")


def _kind(unit: str) -> str:
    return f"M8[{_CODES[unit]}]"
