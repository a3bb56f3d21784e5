"""Bringing the takes of another project into this one."""
