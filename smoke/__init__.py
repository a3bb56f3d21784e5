"""The imaging model, made scenes and the density meter."""
