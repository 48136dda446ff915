"""Times whole models in qexact and in LiteRT, on one thread, in turns."""

import argparse
import json
import math
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType

SOURCE = Path(__file__).resolve().parent.parent
RESOLVERS = {"xnnpack": OpResolverType.AUTO, "reference": OpResolverType.BUILTIN_REF}

# As in qx-bench.
TURN_NS = 150e6
SAMPLE_NS = 50e3


def open_litert(model: Path, kernels: str) -> Interpreter:
    interpreter = Interpreter(
        model_path=str(model), num_threads=1, experimental_op_resolver_type=RESOLVERS[kernels]
    )
    interpreter.allocate_tensors()
    delegated = any(node["op_name"] == "DELEGATE" for node in interpreter._get_ops_details())
    if delegated != (kernels == "xnnpack"):
        sys.exit(f"{model}: LiteRT didn't choose its {kernels} kernels")
    (details,) = interpreter.get_input_details()
    values = np.fromfile(model.with_suffix(".input.bin"), details["dtype"])
    interpreter.set_tensor(details["index"], values.reshape(details["shape"]))
    return interpreter


def litert_turn(interpreter: Interpreter) -> float:
    """The fastest sample. It calls the binding itself, without the Python wrapper's checks."""
    invoke = interpreter._interpreter.Invoke
    best, runs = math.inf, 1
    end = time.perf_counter_ns() + TURN_NS
    while (start := time.perf_counter_ns()) < end:
        for _ in range(runs):
            invoke()
        best = min(best, (time.perf_counter_ns() - start) / runs)
        runs = math.ceil(SAMPLE_NS / best)
    return best


def run_bench(command: list[str]) -> list[str]:
    try:
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    except OSError as error:
        sys.exit(f"{command[0]}: {error.strerror} (build it, or give --bench)")
    if done.returncode != 0:
        sys.exit(done.returncode)
    return done.stdout.splitlines()


def race(bench: list[str], case: str, model: Path, rounds: int) -> dict[str, float]:
    peers = {kernels: open_litert(model, kernels) for kernels in RESOLVERS}
    best: dict[str, float] = {}
    for _ in range(rounds):
        rows = map(json.loads, run_bench([*bench, "--json", "--filter", case]))
        turn = {row["port"]: row["ns"] for row in rows if row["case"] == case}
        turn |= {kernels: litert_turn(peer) for kernels, peer in peers.items()}
        best = {port: min(ns, best.get(port, ns)) for port, ns in turn.items()}
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bench", type=Path, default=SOURCE / "build/bench/qx-bench")
    parser.add_argument("--models", type=Path, help="the folder of the published models")
    parser.add_argument("--rounds", type=int, default=5, help="turns for each (default 5)")
    given = parser.parse_args()
    if given.rounds < 1:
        parser.error("--rounds must be at least 1")
    bench = [str(given.bench.resolve()), *([f"--models={given.models}"] if given.models else [])]
    cases = run_bench([*bench, "--list", "--filter", "model/"])
    print("| model | `lib`, µs | `scalar` | LiteRT, XNNPACK | LiteRT, reference |", end="")
    print(" against XNNPACK | against the reference |\n" + "| --- " * 7 + "|")
    for case in cases:
        name = case.removeprefix("model/")
        published = given.models or SOURCE.parent / "shared/models"
        folder = SOURCE / "conformance/models" if name == "sample" else published
        best = race(bench, case, folder / f"{name}.tflite", given.rounds)
        times = [f"{best[port] / 1e3:.1f}" for port in ("lib", "scalar", *RESOLVERS)]
        ratios = [f"{best[kernels] / best['lib']:.2f}" for kernels in RESOLVERS]
        print(f"| `{name}` | {' | '.join(times + ratios)} |", flush=True)


if __name__ == "__main__":
    main()
