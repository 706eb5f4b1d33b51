"""The managed block: the list of written memories that sync keeps in an agent file."""
