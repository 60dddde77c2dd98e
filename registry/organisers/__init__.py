"""Organisers: applications, sanctions, tokens and their feed."""
