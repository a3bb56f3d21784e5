"""The doctor: proving an install and a rig, in one report."""
