"""Text, tables, whole-file writes and model files."""
