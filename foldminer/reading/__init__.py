"""Every reader's way from a file to lines, rows and numbers."""
