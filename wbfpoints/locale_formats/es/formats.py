"""How numbers, dates and times are written in Spanish."""

DATE_FORMAT = SHORT_DATE_FORMAT = "j b Y"
DATETIME_FORMAT = SHORT_DATETIME_FORMAT = "j b Y, H:i e"
LONG_DATE_FORMAT = FIRST_OF_MONTH_FORMAT = r"j \d\e F \d\e Y"
WEEKDAY_FORMAT = r"l j \d\e F"
MONTH_DAY_FORMAT = "j b"
MONTH_FORMAT = "b"
SHORT_YEAR_MONTH_FORMAT = "b Y"
ZONED_TIME_FORMAT = "H:i e"
DATE_INPUT_FORMATS = ["%Y-%m-%d"]
# A thousand is 1.000 in Spain and 1,000 in Mexico, and each reads the other's as one. A space is safe for both.
THOUSAND_SEPARATOR = "\xa0"
DECIMAL_SEPARATOR = ","
