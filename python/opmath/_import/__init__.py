"""Translates the nodes of an ATen graph into ops of the dialect."""
