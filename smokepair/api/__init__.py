"""The Python API. `smokepair` itself offers all its names."""
