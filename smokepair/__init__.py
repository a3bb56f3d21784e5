"""Smokepair: record, curate and export paired smoke-removal datasets."""
