"""Why a frame is dropped: the table of checks, and the checks that need other frames."""
