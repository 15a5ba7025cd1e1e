"""Runs the fuzzers: briefly and always alike, or for a time each."""

import argparse
import re
import resource
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from seeds import ROOT, TARGETS

KEPT = ROOT / "build" / "fuzzed"
SHORT_RUNS = {"language": 1200, "definition": 1000, "bytecode": 500, "profile": 1000}


def as_bytes(text):
    return text.encode(errors="surrogatepass") if isinstance(text, str) else text


def inputs_write(name, folder, thorough):
    seeds, words = TARGETS[name]
    (folder / "seeds").mkdir()
    paths = []
    for number, seed in enumerate(seeds(thorough)):
        paths.append(folder / "seeds" / str(number))
        paths[-1].write_bytes(as_bytes(seed))
    # The order in which a folder lists them would depend on the file system.
    (folder / "order").write_text(",".join(map(str, paths)))
    escaped = ("".join(f"\\x{byte:02x}" for byte in as_bytes(word)) for word in words())
    (folder / "words").write_text("".join(f'"{word}"\n' for word in escaped))


def options_for(name, seconds, scratch):
    # A file of a few kilobytes is no reason to allocate megabytes, unless it is a program.
    largest = 1024 if name == "language" else 4
    options = ["-max_len=8192", "-timeout=120", "-rss_limit_mb=2048", f"-malloc_limit_mb={largest}"]
    options += [f"-dict={scratch}/words", f"-artifact_prefix={KEPT}/{name}-", "-print_funcs=0"]
    if name == "profile":
        options += ["-close_fd_mask=2"]  # it reports each refusal
    if seconds:
        (KEPT / name).mkdir(exist_ok=True)
        return [*options, f"-max_total_time={seconds}", KEPT / name]
    # Comparisons of addresses would steer each run differently.
    return [*options, "-seed=1", "-use_cmp=0", "-reload=0", f"-runs={SHORT_RUNS.get(name, 5000)}"]


def processor_seconds():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def fuzz(name, seconds):
    """Prints a line of counts, or the finding. Returns whether all was well."""
    with tempfile.TemporaryDirectory() as folder:
        scratch, start = Path(folder), processor_seconds()
        inputs_write(name, scratch, seconds > 0)
        preset = "fuzz" if seconds else "sanitize"
        program = ROOT / "build" / preset / "tests" / "fuzz" / f"fuzz_{name}"
        command = [program, *options_for(name, seconds, scratch), f"-seed_inputs=@{scratch}/order"]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    counts = [(0, 0), *re.findall(r"^#(\d+)\s+\w+\s+cov: (\d+)", done.stderr, re.M)]
    inputs, edges = map(int, counts[-1])
    spent = processor_seconds() - start
    print(f"{name}: {inputs:,} inputs, {edges:,} edges, {spent:.0f} processor seconds", flush=True)
    if done.returncode == 0 and inputs > 0:
        return True
    report = [line for line in done.stderr.splitlines() if not re.match(r"#\d+\t", line)]
    print(
        f"{name}: FAILED", *report[-80:], f"To see it again: {program} FILE", sep="\n", flush=True
    )
    return False


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seconds", nargs="?", type=int, default=0, help="0 for the short run")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(TARGETS))
    parser.add_argument("--jobs", type=int, default=1)
    asked = parser.parse_args()
    names = asked.names or list(TARGETS)
    for name in set(names) - set(TARGETS):
        parser.error(f"there is no fuzzer named {name}")
    KEPT.mkdir(exist_ok=True)
    with ProcessPoolExecutor(asked.jobs) as pool:
        outcomes = list(pool.map(fuzz, names, [asked.seconds] * len(names)))
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
