"""Protocols: the steps of a take, and what runs them."""
