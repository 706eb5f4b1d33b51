"""Memories that repeat or contradict each other: on write, on import, and across a store."""
