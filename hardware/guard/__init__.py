"""The safety guard: a process of its own that owns the ports."""
