"""Datasets that others have already paired."""
