"""Agent files to and from the store: import, export, convert, and two-way sync."""
