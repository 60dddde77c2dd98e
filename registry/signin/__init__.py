"""Joining and signing in, on django-allauth."""
