"""Bringing videos, folders of frames and paired sets into a project."""
