"""An export on disk: its layouts, writing it whole, and reading it back."""
