"""`render`, and what it makes: maps, cut-outs and crops, as files."""
