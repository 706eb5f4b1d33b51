"""Bundles of other memory systems, to records and back."""
