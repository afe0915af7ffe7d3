"""PyTorch's private API, one file for each subject, so that a new release means reading one folder."""
