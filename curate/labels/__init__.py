"""Depth and masks, made once on a reference."""
