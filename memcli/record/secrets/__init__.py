"""Finding secrets in text and records, and masking them. No I/O."""
