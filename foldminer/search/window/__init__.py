"""The window guide: growth by what the tip sees, on the square lattice."""
