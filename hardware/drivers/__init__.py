"""Drivers for what switches a fog machine or suction."""
