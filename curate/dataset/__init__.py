"""Datasets made from a project's pairs."""
