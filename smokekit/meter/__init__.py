"""The density meter: a physical fit, a learned correction and an alignment check."""
