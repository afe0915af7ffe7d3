"""Times opmath beside llama.cpp, eager, Inductor and hardware limits. See docs/performance.md."""

import argparse
import functools
import math
import warnings
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import torch
import torch._inductor.config
from compiling import run_compiling
from dynamic import run_dynamic
from generation import run_generation, run_perplexity
from matplotlib.figure import Figure
from programs import FORMATS, PROGRAMS, SWEEP_ROWS, SWEEP_SIZES, Program, matmuls
from startup import run_startup
from timing import Call, Times, measure, take_turns
from tqdm import tqdm

OURS: dict[str, dict[str, Any]] = {
    "opmath": {"backend": "opmath", "options": {"fallback": False}},
    "frozen": {"backend": "opmath", "options": {"fallback": False, "freeze": True}},
}
PEERS: dict[str, dict[str, Any]] = {
    "eager": {"disable": True},
    "inductor": {},
    "inductor-frozen": {"options": {"freezing": True}},
    "inductor-tuned": {"options": {"freezing": True, "max_autotune": True, "cpp_wrapper": True}},
}
Sweep = dict[tuple[str, str], list[float]]
"""By the kind of size and the contender, seconds for each billion weights at each row count."""


def compile_program(program: Program, contenders: dict[str, dict[str, Any]]) -> dict[str, Call]:
    calls: dict[str, Call] = {}
    for name, how in contenders.items():
        compiled = torch.compile(program.model, dynamic=False, **how)
        calls[name] = functools.partial(compiled, *program.inputs)
        # Dynamo reads this setting too, and not from the options.
        with torch._inductor.config.patch(freezing="freezing" in how.get("options", {})):
            calls[name]()
    return calls


def check(program: Program, calls: dict[str, Call]) -> None:
    want = program.model(*program.inputs).float()
    for name in OURS:
        if not (calls[name]() - want).norm() <= 0.08 * want.norm():
            raise SystemExit(f"{name} gives a wrong result")


def describe_limit(program: Program, times: Times) -> str:
    """How near opmath comes to the limit that binds it, unfrozen and frozen."""
    if program.format is None:
        return ""
    if len(program.inputs[0]) > 1:
        limit, least = "FMA peak", [program.operations / times.peak] * 2
    else:
        sizes = program.format.stored_bytes, program.format.frozen_bytes
        limit, least = "bandwidth", [program.weights * size / times.bandwidth for size in sizes]
    shares = (best / times.seconds[name] for best, name in zip(least, OURS, strict=True))
    return ", ".join(f"{share:.0%}" for share in shares) + f" of the {limit}"


def describe_program(name: str, program: Program, times: Times) -> str:
    eager, *inductor = (times.seconds.get(peer, math.nan) for peer in PEERS)
    ours = [times.seconds[mode] for mode in OURS]
    cells = [f"{seconds * 1e3:.3f}" for seconds in (eager, min(inductor), *ours)]
    ratio = min(eager, *inductor) / min(ours)
    return f"| {name} | {' | '.join(cells)} | {ratio:.1f} | {describe_limit(program, times)} |"


def run_programs(names: Sequence[str], has_peers: bool) -> None:
    print("| Program | Eager | Inductor | opmath | Frozen | Best peer / opmath | Of the limit |")
    print("|---" * 7 + "|")
    results = []
    for name in tqdm(names, "Programs", leave=False, disable=None):
        program = PROGRAMS[name]()
        torch.compiler.reset()
        calls = compile_program(program, OURS | PEERS if has_peers else OURS)
        check(program, calls)
        results.append(measure(calls))
        tqdm.write(describe_program(name, program, results[-1]))
    bandwidth, peak = (sorted(getattr(t, f) / 1e9 for t in results) for f in ("bandwidth", "peak"))
    print(
        f"\nMilliseconds. Read bandwidth {bandwidth[0]:.0f} to {bandwidth[-1]:.0f} GB/s,", end=" "
    )
    print(f"FMA peak {peak[0]:.0f} to {peak[-1]:.0f} GFLOP/s.\n")


def sweep_rows(name: str) -> Sweep:
    sweep: Sweep = {}
    for kind, sizes in SWEEP_SIZES.items():
        torch.compiler.reset()
        calls = {}
        for rows in tqdm(SWEEP_ROWS, f"{name}, {kind} sizes", leave=False, disable=None):
            program = matmuls(name, rows, sizes)
            for mode, call in compile_program(program, OURS).items():
                calls[f"{mode} {rows}"] = call
        seconds = take_turns(calls)
        for mode in OURS:
            sweep[kind, mode] = [seconds[f"{mode} {n}"] / program.weights * 1e9 for n in SWEEP_ROWS]
    return sweep


def describe_cliffs(name: str, sweep: Sweep) -> str:
    """A cliff is time that grows faster than the rows do, or that more rows would not need."""
    steps = [
        (max(times[i + 1] / times[i] * few / SWEEP_ROWS[i + 1], times[i] / times[i + 1]), few)
        for times in sweep.values()
        for i, few in enumerate(SWEEP_ROWS[:-1])
    ]
    odd = max(geometric_mean(sweep["odd", m]) / geometric_mean(sweep["round", m]) for m in OURS)
    return f"| {name} | {max(steps)[0]:.2f}, after {max(steps)[1]} rows | {odd:.2f} |"


def run_sweeps(names: Sequence[str], plot: Path) -> None:
    print("| Format | Worst step | Odd sizes / round ones |\n|---|---|---|")
    figure = Figure((4 * len(names), 4), layout="constrained")
    panels = figure.subplots(1, len(names), sharey=True, squeeze=False)[0]
    for name, axes in zip(names, panels, strict=True):
        sweep = sweep_rows(name)
        tqdm.write(describe_cliffs(name, sweep))
        for (kind, mode), times in sweep.items():
            axes.loglog(
                SWEEP_ROWS, times, ".-" if kind == "round" else ":", label=f"{mode}, {kind}"
            )
        axes.set(title=name, xlabel="rows")
    panels[0].set_ylabel("seconds for a billion weights")
    panels[0].legend()
    figure.savefig(plot)
    print(f"\nThe plot is in {plot}")


def main() -> None:
    sweeps = {f"sweep-{name}": name for name in FORMATS}
    parts = ["generation", "startup", "perplexity", *PROGRAMS, "dynamic", "compiling", *sweeps]
    parser = argparse.ArgumentParser("./dev bench", description=__doc__)
    parser.add_argument("parts", nargs="*", help="run only what has one of these in its name")
    parser.add_argument("--no-peers", action="store_true", help="skip eager and Inductor")
    parser.add_argument("--plot", type=Path, default=Path("build/bench.png"), help="%(default)s")
    models = parser.add_argument_group("generation, startup and perplexity run only with these")
    models.add_argument("--llama-cpp", type=Path, help="the folder of llama-bench, llama-quantize")
    models.add_argument("--gguf", type=Path, action="append", default=[], help="a model's file")
    models.add_argument("--exact", action="store_true", help="time without rounding activations")
    models.add_argument("--text", type=Path, help="for the perplexity of each --gguf")
    models.add_argument("--tokenizer", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    args = parser.parse_args()
    chosen = [n for n in parts if any(part in n for part in args.parts or [""])]
    if not chosen:
        parser.error(f"nothing has such a name. There are: {', '.join(parts)}")
    if "generation" in args.parts and not args.llama_cpp:
        parser.error("generation needs --llama-cpp")
    if "startup" in args.parts and not args.gguf:
        parser.error("startup needs --gguf")
    if "perplexity" in args.parts and not (args.text and args.gguf):
        parser.error("perplexity needs --text and --gguf")
    warnings.simplefilter("ignore", UserWarning)
    torch.manual_seed(0)
    # A sweep keeps every row count of one model compiled.
    limits = {"recompile_limit": 256, "fail_on_recompile_limit_hit": True}
    with torch.no_grad(), torch._dynamo.config.patch(limits):
        if "generation" in chosen and args.llama_cpp:
            run_generation(args.llama_cpp, args.gguf, "keep" if args.exact else "int8")
        if "startup" in chosen and args.gguf:
            run_startup(args.gguf)
        if "perplexity" in chosen and args.text:
            run_perplexity(args.gguf, args.text, args.tokenizer)
        if names := [name for name in chosen if name in PROGRAMS]:
            run_programs(names, not args.no_peers)
        if "dynamic" in chosen:
            run_dynamic()
        if "compiling" in chosen:
            run_compiling(not args.no_peers)
        if names := [sweeps[name] for name in chosen if name in sweeps]:
            run_sweeps(names, args.plot)


if __name__ == "__main__":
    main()
