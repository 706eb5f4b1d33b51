"""Running the cases in conformance/ against an implementation of agent-memory/0.1."""
