"""Measuring a take's frames and deciding which become pairs."""
