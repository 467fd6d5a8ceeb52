"""The core guide: growth towards a compact core, on any lattice and with any model."""
