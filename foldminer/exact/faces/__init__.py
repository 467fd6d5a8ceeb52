"""The search by faces, for HP on the square lattice. It suits folds that waste few of them."""
