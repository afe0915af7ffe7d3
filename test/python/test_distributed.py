"""Two processes, which meet through a file and talk over loopback."""

import copy
import os
import subprocess
import sys

import torch
import torch.distributed as dist
from torch import nn


def check_data_parallel(model, x):
    reference = copy.deepcopy(model)
    parallel = nn.parallel.DistributedDataParallel(model, bucket_cap_mb=1)
    run = torch.compile(parallel, backend="opmath", options={"fallback": False})
    run(x[dist.get_rank()]).sum().backward()
    (reference(x).sum() / 2).backward()
    for own, other in zip(model.parameters(), reference.parameters(), strict=True):
        torch.testing.assert_close(own.grad, other.grad)


@torch.no_grad()
def check_tensor_parallel(model, x):
    from torch.distributed.tensor import parallel as tp

    want = model(x)
    plan = {"0": tp.ColwiseParallel(), "2": tp.RowwiseParallel()}
    tp.parallelize_module(model, dist.init_device_mesh("cpu", (2,)), plan)
    for freeze in (False, True):
        options = {"fallback": False, "freeze": freeze}
        run = torch.compile(model, backend="opmath", fullgraph=True, options=options)
        torch.testing.assert_close(run(x) + 0, want)


def test_two_processes(tmp_path):
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}
    commands = [[sys.executable, __file__, str(rank), tmp_path / "meeting"] for rank in range(2)]
    processes = [subprocess.Popen(command, env=environment) for command in commands]
    try:
        assert [process.wait(300) for process in processes] == [0, 0]
    finally:
        for process in processes:
            process.kill()


if __name__ == "__main__":
    dist.init_process_group("gloo", f"file://{sys.argv[2]}", world_size=2, rank=int(sys.argv[1]))
    torch.manual_seed(0)
    for check in (check_data_parallel, check_tensor_parallel):
        check(
            nn.Sequential(nn.Linear(512, 1024), nn.SiLU(), nn.Linear(1024, 512)),
            torch.randn(2, 8, 512),
        )
    dist.destroy_process_group()
