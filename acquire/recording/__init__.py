"""Recording cameras into a take's clips."""
