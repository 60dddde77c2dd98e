import pytest

from tests.support.world import day
from titles.reports.spans import Span, last_twelve_months, month_name, months, span_before, wbf_years

STARTS = [day(start) for start in ("2022-08-19", "2023-08-20", "2024-10-21", "2025-08-20")]


def span(text):
    return Span(*map(day, text.split()))


@pytest.mark.parametrize(
    ("asked", "before"),
    [
        ("2024-10-21 2025-08-19", "2023-08-20 2024-10-20"),  # WBF years differ in length
        ("2025-08-20 2026-06-01", "2024-10-21 2025-08-19"),  # the present one, with no end on file
        ("2024-10-21 2026-06-01", "2022-08-19 2024-10-20"),
        ("2022-08-19 2023-08-19", "2021-08-18 2022-08-18"),  # the first has no year before it
        ("2025-01-01 2025-12-31", "2024-01-01 2024-12-31"),
        ("2024-03-01 2024-03-31", "2024-02-01 2024-02-29"),
        ("2026-01-05 2026-01-11", "2025-12-29 2026-01-04"),
        ("2026-01-01 2026-01-01", "2025-12-31 2025-12-31"),
    ],
)
def test_the_span_before_is_of_the_same_kind(asked, before):
    assert span_before(span(asked), wbf_years(STARTS, day("2026-06-01"))) == span(before)


def test_only_years_that_have_begun_are_offered():
    assert wbf_years(STARTS, day("2023-08-20")) == [span("2022-08-19 2023-08-19"), span("2023-08-20 2024-10-20")]
    assert wbf_years(STARTS, day("2022-08-18")) == wbf_years([], day("2022-08-18")) == []
    assert last_twelve_months(day("2024-02-29")) == span("2023-03-01 2024-02-29")


def test_a_part_of_a_month_says_so():
    names = [month_name(month) for month in months(span("2025-11-20 2026-01-01"))]
    assert names == ["20–30 November 2025", "December 2025", "1 January 2026"]
