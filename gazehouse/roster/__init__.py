"""What the analyst types: players, ratings and matches."""
