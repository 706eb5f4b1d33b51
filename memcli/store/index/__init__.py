"""The SQLite cache that follows the record files."""
