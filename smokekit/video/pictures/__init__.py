"""Picture files of every kind, and folders of them read as a video."""
