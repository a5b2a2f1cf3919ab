"""Prints the speed of each instruction set. Run by `make bench`."""
import json
import os
import statistics
import subprocess
import tempfile

ROUNDS = 5


def measure(simd, folder):
    process = subprocess.run(
        [os.environ["CLOTHSIM"], "scenes/sphere.json", "--steps", "2000", "--threads", "1",
         "--simd", simd, "--out", folder, "--json", "--quiet"], capture_output=True)
    if process.returncode:
        return None
    run = json.loads(process.stdout)
    seconds = run["cpu_seconds"]
    return (1e9 * seconds["simulate"] / run["points"] / run["steps"],
            1e3 * seconds["render"] / run["frames"], 1e3 * seconds["encode"] / run["frames"])


def main():
    with tempfile.TemporaryDirectory() as folder:
        names = [n for n in ("scalar", "sse2", "avx2", "avx512", "neon") if measure(n, folder)]
        rounds = [[measure(name, folder) for name in names] for _ in range(ROUNDS)]
    medians = [[statistics.median(column) for column in zip(*runs)] for runs in zip(*rounds)]
    print("| SIMD | ns per point per step | Over scalar | ms to draw a frame | Over scalar "
          "| ms to encode |\n|---|---|---|---|---|---|")
    for name, (step, draw, encode) in zip(names, medians):
        print(f"| {name} | {step:.1f} | {medians[0][0] / step:.1f}x | {draw:.2f} "
              f"| {medians[0][1] / draw:.1f}x | {encode:.2f} |")


if __name__ == "__main__":
    main()
