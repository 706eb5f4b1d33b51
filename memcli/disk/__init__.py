"""Files on disk, and git. Nothing here knows the rules of memory."""
