"""Removing smoke: synthesis, the network, training and scoring."""
