from django.urls.converters import IntConverter


class NumberConverter(IntConverter):
    """A key that every database can compare: longer numbers are simply not found."""

    regex = "[0-9]{1,15}"
