"""Paths, links, targets and scripts that a text names, and that the repo once had and has lost."""
