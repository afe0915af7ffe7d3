"""The functions that work outside `torch.compile`: explain, to_mlir, export and load."""
