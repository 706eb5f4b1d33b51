"""The part of a synced file that holds the memories written through mem."""
