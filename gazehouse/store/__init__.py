"""The lake, the working database and publication."""
