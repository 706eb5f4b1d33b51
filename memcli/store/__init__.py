"""The stores that a folder sees, the state of each record there, and the one way to change them."""
