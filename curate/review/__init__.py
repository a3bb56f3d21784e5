"""What a person sees of a take, and decides about it."""
