"""Off the lattice: reading structures, superposing, fitting and refining them."""
