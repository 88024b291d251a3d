"""What happened in the game: its clock, fights, deaths and roles."""
