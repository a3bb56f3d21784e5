"""The files that describe a dataset: its card, plots, Croissant metadata and provenance."""
