"""The SQLite index of a project."""
