"""Simulated scenes with depth, each from a seed."""
