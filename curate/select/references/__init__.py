"""Choosing the clean frames that a take's pairs are made with."""
