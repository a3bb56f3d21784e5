"""Running a take, from the check before it to its curated result."""
