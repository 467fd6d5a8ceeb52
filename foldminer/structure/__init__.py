"""Off the lattice: reading structures, superposing, fitting and refining them."""

STRUCTURE_SUFFIXES = (".pdb", ".ent", ".cif", ".mmcif")
