"""Measuring: what the pictures of a take show. It depends on no threshold."""
