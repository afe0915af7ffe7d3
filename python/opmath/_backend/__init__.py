"""The `torch.compile` backend: its options, and what runs natively or in PyTorch."""
