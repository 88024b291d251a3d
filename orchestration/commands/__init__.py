"""What each command does. They are imported only when they run, so that the light ones start quickly."""
