"""The meter's version, apart so that reading it imports nothing."""

METER_VERSION = "2"
"""Raise this when the weights or the measuring change: `curate` then measures takes again."""
