"""What every layer shares: errors, progress and array types."""
