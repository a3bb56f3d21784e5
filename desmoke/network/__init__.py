"""The desmoking network and the dark channel prior, and applying them."""
