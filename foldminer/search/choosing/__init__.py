"""Choosing among folds of low energy, by all three criteria."""
