"""Dates, codes for never, and the end of observation."""

import numpy as np
import pandas as pd
import pytest

from explorer.data import Ambiguous, inspect_cascades, read_cascades
from explorer.errors import InputError
from tests.reference.events import text_file


def inspect(times, **options):
    rows = "".join(f'c,n{k},"{time}"\n' for k, time in enumerate(times))
    return inspect_cascades(text_file("cascade,node,time\n" + rows), **options)


@pytest.mark.parametrize(
    ("times", "unit", "expected"),
    [
        (["1822-01-01", "1823-01-01", "2001-01-01"], "year", [1822, 1823, 2001]),
        (["2023-12", "2024-01", "2024-03"], "month", [0, 1, 3]),
        (["2024-01-31", "2024-02-29", "2024-04-30"], "month", [0, 1, 3]),
        (["Dec 2023", "January 2024", "Mar-24"], "month", [0, 1, 3]),
        (["202312", "202401"], "month", [0, 1]),
        (["2023Q4", "2024Q1"], "month", [0, 3]),
        (["20240228", "20240301"], "day", [0, 2]),
        (["28/02/2024", "1/3/2024"], "day", [0, 2]),
        (["2/28/24", "3/1/24"], "day", [0, 2]),
        (["12/30/55", "1/1/56"], "day", [0, 2]),
        (["01.02.2024", "03.02.2024"], "day", [0, 2]),
        (["28 Feb 2024", "March 1, 2024"], "day", [0, 2]),
        (["2024-03-30T00:00+01:00", "2024-04-01T00:00+02:00"], "day", [0, 2]),
        (["2024-01-01T10:00Z", "2024-01-01T13:00+01:00"], "hour", [0, 2]),
        (["1/13/2024 11:59 AM", "1/13/2024 1:00 PM"], "minute", [0, 61]),
        (["Wed Oct 10 20:19:24 +0000 2018", "2018-10-10 20:19:25.5"], "second", [0, 1.5]),
        (["0:59", "01:00:30"], None, [3540, 3630]),
        (["−1.5", "1e1"], None, [-1.5, 10]),
    ],
)
def test_times_keep_their_grid(times, unit, expected):
    reading = inspect(times)
    assert reading.cascades.time.tolist() == expected
    assert (reading.clock and reading.clock.unit) == unit


def test_the_clock_gives_the_dates_back():
    for dates in (["1990-01-01", "1999-01-01"], ["2024-02-28", "2024-03-01"]):
        reading = inspect(dates)
        assert (reading.clock.dates(reading.cascades.time) == np.array(dates, "M8[s]")).all()


def test_day_or_month_first_is_asked():
    times = ["01/02/2024", "01/03/2024"]
    with pytest.raises(Ambiguous, match=r"line 2.*data.date_order"):
        inspect(times)
    assert inspect(times, date_order="day-first").clock.unit == "month"
    assert inspect(times, date_order="month-first").clock.unit == "day"


@pytest.mark.parametrize("bad", ["2024-13-01", "2023-02-29", "2024", "March 12", "-1", "today"])
def test_what_is_no_date_is_refused(bad):
    with pytest.raises(InputError, match=f"line 4: '{bad}' is not a date"):
        inspect(["2024-01-01", "2024-01-05", bad])


def test_a_date_and_a_time_of_day_are_joined():
    text = "post,user,date,time\na,x,2024-01-01,23:00\na,y,2024-01-02,01:00\n"
    assert read_cascades(text_file(text)).time.tolist() == [0, 2]


def test_typed_dates_and_spans():
    frame = pd.DataFrame({"cascade": "c", "node": [1.0, 2.0, 3.0]})
    dates = pd.to_datetime(["2024-03-30", "2024-04-01", None]).tz_localize("Europe/Oslo")
    cascades = read_cascades(frame.assign(time=dates))
    assert (cascades.nodes, cascades.time.tolist()) == (("1", "2", "3"), [0, 2])
    spans = pd.to_timedelta([0, 1, 2], unit="min")
    assert read_cascades(frame.assign(time=spans)).time.tolist() == [0, 60, 120]


@pytest.mark.parametrize(
    ("times", "code"),
    [
        ([0, 1, 2, -1], "-1"),
        ([1990, 1995, 9999], "9999"),
        ([1990, 1995, 0], "0"),
        ([0.5, 3.5, "-99.0"], "-99"),
        (["2020-01-01", "2020-02-05", "9999-12-31"], "9999-12-31"),
    ],
)
def test_a_code_for_never_is_pointed_out_and_can_be_named(times, code):
    assert inspect(times).suspects == (code,)
    named = inspect(times, never=["x", code])
    assert (named.suspects, named.counts["events"]) == ((), len(times) - 1)


def test_ordinary_times_raise_no_suspicion():
    for times in ([0, 1, 2], [0, 40, 80, 99], [-3, -1, 4], [0, 0], [0, 7]):
        assert inspect(times).suspects == ()


def test_python_users_are_warned_of_a_suspicious_code():
    with pytest.warns(UserWarning, match="-1"):
        read_cascades(pd.DataFrame({"cascade": 1, "node": [1, 2], "time": [-1, 5]}))


@pytest.mark.parametrize(
    ("times", "until", "end", "kept"),
    [
        ([1990, 1995, 2005], 2000, 2000, 2),
        ([10**9, 10**9 + 60], "2001-09-09 01:47:00", 10**9 + 20, 1),
        ([10**9, 10**9 + 60], 10**9 + 20, 10**9 + 20, 1),
        (["1990-01-01", "2000-01-01", "2005-01-01"], "2000", 2000, 2),
        (["2023-12-30", "2024-01-31", "2024-02-01"], "2024-01", 32, 2),
        (["2024-01-01 10:00", "2024-01-01 23:00", "2024-01-02 00:00"], "2024-01-01", 13, 2),
        (["2024-01-01", "2024-01-03"], "31/01/2024", 30, 2),
    ],
)
def test_an_end_date_cuts_and_ends_the_observation(times, until, end, kept):
    cascades = inspect(times, until=until).cascades
    assert (cascades.ends.tolist(), len(cascades.node)) == ([end], kept)


@pytest.mark.parametrize("until", ["1980", "soon", "2000-01-01"])
def test_an_unusable_end_is_refused(until):
    with pytest.raises(InputError):
        inspect([1990, 1991], until=until)


def test_ends_share_the_events_clock():
    text = (
        "cascade,node,time,end\n"
        "a,x,2024-01-01,2024-01-10\na,y,2024-01-12,2024-01-10\nb,x,2024-01-05,2024-02-01\n"
    )
    cascades = read_cascades(text_file(text))
    assert (cascades.time.tolist(), cascades.ends.tolist()) == ([0, 4], [9, 31])


def test_an_end_that_varies_within_a_cascade_is_no_end_of_observation():
    file = text_file("cascade,node,time,end\na,x,1,2\na,y,3,4\n")
    assert read_cascades(file).ends is None
    with pytest.raises(InputError, match="line 3"):
        read_cascades(file, end_column="end")
