"""Projects: their index, the selection of frames and the export of pairs."""
