"""What was done to the memories, and by whom."""
