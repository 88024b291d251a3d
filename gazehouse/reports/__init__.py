"""Static pages for coaches and players."""
