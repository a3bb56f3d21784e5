"""Synthetic smoke over clean pictures."""
