"""What every layer shares: the imaging model, scenes, the meter, video and a few helpers."""
