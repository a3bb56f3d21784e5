"""Protocols, their runner and the recorder."""
