"""Races for the points of a month or a year, and the pages of countries."""
