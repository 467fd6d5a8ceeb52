"""Compiling and caching kernels, and the bit tricks and vectors that they use."""
