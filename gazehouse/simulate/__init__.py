"""Simulated players with a known truth."""
