"""Times compiling, each time in a new process."""

import os
import subprocess
import sys
import tempfile
import time

import torch
from programs import llama


def _time_first_call(backend: str, folder: str) -> float:
    caches = {"OPMATH_CACHE_DIR": folder, "TORCHINDUCTOR_CACHE_DIR": folder}
    command = [sys.executable, __file__, backend]
    process = subprocess.run(command, env=os.environ | caches, capture_output=True, check=True)
    return float(process.stdout.split()[-1])


def run_compiling(has_peers: bool) -> None:
    print("| First call of the Llama | Seconds | Beyond tracing |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        runs = {"Tracing alone": "aot_eager", "opmath, cold": "opmath", "opmath, warm": "opmath"}
        times: list[float] = []
        for name, backend in (runs | {"Inductor, cold": "inductor"} if has_peers else runs).items():
            times.append(_time_first_call(backend, folder))
            print(f"| {name} | {times[-1]:.1f} | {times[-1] - times[0]:.1f} |", flush=True)
    print()


if __name__ == "__main__":
    with torch.no_grad():
        program = llama("int8", 1)
        start = time.perf_counter()
        torch.compile(program.model, backend=sys.argv[1])(*program.inputs)
        print(time.perf_counter() - start)
