"""Frame-exact reading and crash-safe writing of video."""
