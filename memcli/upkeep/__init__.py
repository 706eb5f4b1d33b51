"""Keeping a store clean: maintain, dedup, consolidate and learn."""
