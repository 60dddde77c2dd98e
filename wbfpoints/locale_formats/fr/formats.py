"""How dates and times are written in French."""

DATE_FORMAT = SHORT_DATE_FORMAT = "j N Y"
DATETIME_FORMAT = SHORT_DATETIME_FORMAT = "j N Y, G\xa0\\h\xa0i e"
LONG_DATE_FORMAT = "j F Y"
FIRST_OF_MONTH_FORMAT = r"1\e\r F Y"
WEEKDAY_FORMAT = "l j F"
MONTH_DAY_FORMAT = "j N"
MONTH_FORMAT = "N"
ZONED_TIME_FORMAT = "G\xa0\\h\xa0i e"
DATE_INPUT_FORMATS = ["%Y-%m-%d"]
