"""Writing pairs as a dataset, and checking what was written."""
