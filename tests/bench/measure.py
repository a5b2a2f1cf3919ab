"""What the benchmarks share: running the program, timing it, and printing tables."""
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

BIN = Path(os.environ["CLOTHSIM_BIN"])
PROGRAM = BIN / "clothsim-batch"
ROUNDS = 5
MAIN_JOB = ["scenes/sphere.json", "--steps", 2000]
UNDRAWN = ["--no-render", "--last"]
temporary = tempfile.TemporaryDirectory()
scratch = Path(temporary.name)


def output(*words, **variables):
    return json.loads(subprocess.check_output([str(word) for word in words],
                                              env={**os.environ, **variables}))


def command(*words, out="run", program=PROGRAM, over="--force"):
    return [*map(str, (program, *words, "--out", scratch / out, over, "--quiet", "--json"))]


def save(name, side=50, self_collision="off", pins=(), **scene):
    cloth = {"num_width_points": side, "num_height_points": side, "self_collision": self_collision,
             "pinned": [[i * (side - 1), j * (side - 1)] for i, j in pins]}
    path = scratch / f"{name}.json"
    path.write_text(json.dumps({"cloth": cloth, **scene}))
    return path


def in_turns(*measurements, rounds=ROUNDS):
    """The median of each, with the rounds interleaved so that drift hits all alike."""
    results = [[measure() for measure in measurements] for _ in range(rounds)]
    return [median(column) for column in zip(*results)]


def solver_ns(*words):
    run = output(*command(*words, *UNDRAWN, "--threads", 1))
    return 1e9 * run["cpu_seconds"]["simulate"] / (run["points"] * run["steps"] * run["substeps"])


def wall(*commands):
    start = time.perf_counter()
    for process in [subprocess.Popen(words, stdout=subprocess.DEVNULL) for words in commands]:
        assert process.wait() == 0
    return time.perf_counter() - start


def cpu_seconds(words, may_fail=False):
    """With `may_fail`, a simulation that fails gives None."""
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if may_fail and os.waitstatus_to_exitcode(status) == 4:
        return None
    assert status == 0
    return usage.ru_utime + usage.ru_stime


def peak_megabytes(*words, out="run"):
    """GNU time is a small parent. A child of Python's would count Python's memory as its own."""
    return 1024e-6 * int(subprocess.run(["time", "-f", "%M", *command(*words, out=out)], check=True,
                                        capture_output=True).stderr.split()[-1])


def instruction_sets():
    return [name for name in ("avx512", "avx2", "neon", "sse2", "scalar") if subprocess.run(
        command(*MAIN_JOB, "--steps", 0, *UNDRAWN, "--simd", name), capture_output=True
    ).returncode == 0]


def wide_sets():
    return instruction_sets()[:-1][:2]


def table(title, header, rows):
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
