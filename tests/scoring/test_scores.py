from decimal import Decimal

import pytest

from registry.scoring.scores import score_values


@pytest.mark.parametrize(
    ("scores", "values"),
    [
        ("65.5 -3 7.25 50.1234", "65.5 -3 7.25 50.1234"),
        ("65.5% -3 7,25 50.1234", "65.5 -3 7.25 50.1234"),
        ("1.234 980,5", "1234 980.5"),
        ("1.234 980", "- 980"),
        ("NaN 1_0 5", "- - 5"),
    ],
)
def test_scores_are_numbers_only_where_they_are_plainly_so(scores, values):
    assert score_values(scores.split()) == [None if value == "-" else Decimal(value) for value in values.split()]
