"""What the emulator and the real GPU share, when they stand in for the CPU."""

import torch
from opmath._run import devices


class StandInGpu(devices.Gpu):
    """Compiles for `chip`, and takes tensors that are on the CPU."""

    def __init__(self, chip):
        super().__init__(torch.device("cpu"))
        self.chip, self.orders = chip, (False, True)

    @classmethod
    def install(cls, monkeypatch, chip):
        gpu = cls(chip)
        monkeypatch.setattr(devices, "get_device", lambda _: gpu)
        return gpu

    def get_capability(self):
        return self.chip

    def keep_for_stream(self, tensor):
        pass

    def wait(self):
        pass

    def allocate(self, shape, strides, dtype):
        tensor = super().allocate(shape, strides, dtype)
        tensor.untyped_storage().fill_(0xFF)
        return tensor
