"""From recorded frames to exported pictures and labels: masking, re-aligning, cropping."""
