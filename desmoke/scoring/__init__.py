"""Scoring any method against the clean pictures."""
