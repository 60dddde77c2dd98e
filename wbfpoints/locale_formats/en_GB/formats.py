"""How dates and times are written in English."""

DATE_FORMAT = SHORT_DATE_FORMAT = "j M Y"
DATETIME_FORMAT = SHORT_DATETIME_FORMAT = "j M Y, H:i e"
TIME_FORMAT = "H:i"
LONG_DATE_FORMAT = FIRST_OF_MONTH_FORMAT = "j F Y"
WEEKDAY_FORMAT = "l j F"
MONTH_DAY_FORMAT = "j M"
MONTH_FORMAT = "M"
SHORT_YEAR_MONTH_FORMAT = "M Y"
ZONED_TIME_FORMAT = "H:i e"
# Only the form that cannot be misread: 03/04/2026 is a different day in different countries.
DATE_INPUT_FORMATS = ["%Y-%m-%d"]
DATETIME_INPUT_FORMATS = ["%Y-%m-%d %H:%M"]
