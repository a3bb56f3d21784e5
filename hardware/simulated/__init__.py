"""A rig that needs no hardware: its camera answers to its fog machine and suction."""
