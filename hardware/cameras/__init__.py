"""Real cameras: devices, network streams, pipes and replayed files."""
