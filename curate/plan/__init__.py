"""The plan of scenes, and how much of it is done."""
