"""Device interfaces and the simulated rig."""
