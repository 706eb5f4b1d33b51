"""Finding memories: search, ask, brief, recall and graph."""
