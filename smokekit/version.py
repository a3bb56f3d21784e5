"""Smokepair's version."""

VERSION = "0.4.0"
