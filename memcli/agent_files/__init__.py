"""A repo's agent files on disk: finding them, reading them in place, and changing them."""
