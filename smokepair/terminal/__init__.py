"""What the commands share: their common arguments, and what they print and ask."""
