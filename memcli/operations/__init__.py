"""What every front end calls: write, read, archive, erase, and the public `Store`."""
