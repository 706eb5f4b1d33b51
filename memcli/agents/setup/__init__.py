"""`mem setup`: mem's entries in each agent's config files."""
