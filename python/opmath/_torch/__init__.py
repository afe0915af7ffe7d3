"""PyTorch's private API, by subject, so that a new release means reading only this folder."""
