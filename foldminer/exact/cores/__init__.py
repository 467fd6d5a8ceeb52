"""The search by cores, for HP on the square lattice. It suits compact folds."""
