"""Runs CPU tensors on a real GPU, so that the emulator's tests can also check the hardware."""

import torch
from opmath._run import devices
from stand_in import StandInGpu


class Gpu(StandInGpu):
    """Copies each call's memory to the GPU and back. It runs twice, and must give the same bits."""

    def __init__(self, chip):
        super().__init__(chip)
        self._real = devices.Gpu(torch.device("cuda", 0))

    def get_stream(self):
        return self._real.get_stream()

    def join(self, actions):
        """A graph would hold the addresses of the CPU's tensors."""
        return list(actions)

    def _launch(self, function, tensors, sizes):
        memory = {x.untyped_storage().data_ptr(): _view_bytes(x) for x in tensors}
        outcomes = []
        for _ in self.orders:
            copies = {address: data.cuda() for address, data in memory.items()}
            starts = [
                copies[x.untyped_storage().data_ptr()][x.storage_offset() * x.itemsize :]
                for x in tensors
            ]
            self._real._launch(function, starts, sizes)
            outcomes.append([copy.cpu() for copy in copies.values()])
        assert all(map(torch.equal, outcomes[0], outcomes[-1])), "two runs differ"
        for data, outcome in zip(memory.values(), outcomes[0], strict=True):
            if not torch.equal(data, outcome):
                data.copy_(outcome)


def _view_bytes(tensor):
    return torch.empty(0, dtype=torch.uint8).set_(tensor.untyped_storage())
