"""Made scenes with depth, each from a seed."""
