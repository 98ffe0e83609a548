from datetime import datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dashboard.times import read_time

quick = settings(max_examples=100, derandomize=True, deadline=None)


@pytest.mark.parametrize(
    ("written", "iso"),
    [
        ("2024-03-04T10:00:00.250Z", "2024-03-04T10:00:00.250Z"),
        ("2024-03-04 15:30:00+05:30", "2024-03-04T15:30:00+05:30"),
        ("Mon, 4 Mar 2024 13:00:00 GMT+3", "2024-03-04T13:00:00+03:00"),
        ("Mon Mar 04 2024 22:00:00 GMT-0500 (Eastern Standard Time)", "2024-03-04T22:00:00-05:00"),
        ("2024-03-04 22:00:00.123456789 -0500 EST m=+0.000012", "2024-03-04T22:00:00.123456-05:00"),
        ("2024-03-04 22:00:00 +0545 +0545", "2024-03-04T22:00:00+05:45"),
        ("2024-03-04 22:00:00 +0000 UTC", "2024-03-04T22:00:00Z"),
        ("2024-03-04T22:00+01:00[Europe/Paris]", "2024-03-04T22:00:00+01:00"),
        ("Mon Mar 04 22:00:00 +0000 2024", "2024-03-04T22:00:00Z"),
        ("2024-03-04, edited", "2024-03-04"),
        ("2024-13-04", None),
        ("4/3/24 5:00 PM", "2024-03-04T17:00:00"),
        ("2024/03/04", "2024-03-04"),
        ("4-Mar-24", "2024-03-04"),
        ("Reviewed in Canada on March 4, 2024", "2024-03-04"),
        ("4 марта 2024 г.", "2024-03-04"),
        ("4. März 2024", "2024-03-04"),
        ("4 de marzo de 2024, 3:30 p. m.", "2024-03-04T15:30:00"),
        ("45355.5", "2024-03-04T12:00:00"),
        (20240304, "2024-03-04"),
        (1709546400, "2024-03-04T10:00:00Z"),
        (1709546400000, "2024-03-04T10:00:00Z"),
        ("3/14/2024", None),
        ("12:30", None),
        ("March 4", None),
        ("2 weeks ago", None),
        (7, None),
    ],
)
def test_dates_become_iso_8601_or_nothing(written, iso):
    assert read_time(written, "dmy") == iso


@quick
@given(
    st.datetimes(datetime(1971, 1, 1), datetime(2098, 1, 1)),
    st.integers(-48, 56),
    st.sampled_from(["%Y-%m-%dT%H:%M:%S%z", "%a %b %d %Y %H:%M:%S GMT%z (Some Time)", "%Y-%m-%d %H:%M:%S %z ABC"]),
)
def test_time_keeps_the_writers_clock_whether_it_is_read_once_or_first_from_a_file(clock, quarters, form):
    written = clock.replace(tzinfo=timezone(timedelta(minutes=15 * quarters))).strftime(form)
    counted = read_time(written, with_offset=False)
    assert datetime.fromisoformat(counted) == clock.replace(microsecond=0)
    assert read_time(read_time(written, "dmy"), with_offset=False) == counted


@quick
@given(st.text("0123456789-/.:+ TZGMarch()", max_size=30) | st.floats() | st.integers())
def test_anything_is_a_time_in_iso_8601_or_nothing(value):
    assert (read := read_time(value)) is None or 1970 <= datetime.fromisoformat(read).year < 2100
