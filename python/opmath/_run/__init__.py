"""Runs the compiler, caches what it makes, and calls the result on tensors."""
