"""Using a rig outside a take: choosing it, previewing, testing an output, clearing the room."""
