"""The pages that coaches and players open."""
