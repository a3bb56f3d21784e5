"""Selecting: references and verdicts, from measurements, thresholds and decisions alone."""
