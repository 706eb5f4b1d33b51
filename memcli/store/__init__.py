"""The everyday operations, which every front end shares, and the public `Store`."""
