"""Widgets that show things and decide nothing."""
