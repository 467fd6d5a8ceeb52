"""Filling given cores with a chain, on any lattice whose sites are all alike."""
