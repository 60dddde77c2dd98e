"""The organisers' part of the API."""
