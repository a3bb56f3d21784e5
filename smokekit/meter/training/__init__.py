"""What rebuilds the meter's weights."""
