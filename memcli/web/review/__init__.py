"""What needs a person's decision: one module a kind, each over the operations that the commands call."""
