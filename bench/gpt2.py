#!/usr/bin/env python3
"""Tokens a second of examples/gpt2, beside the same network in eager torch, in float32.

Without a folder, the weights are random ones in the shapes of distilgpt2. Both sides keep a cache
of keys and values, take the likeliest token, and wait for each. It fails if their logits differ.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn import functional

PROMPT = "The quick brown fox jumps over the lazy dog, and then"
CONFIG = {"model_type": "gpt2", "n_layer": 6, "n_head": 12, "n_embd": 768, "n_positions": 1024}
VOCABULARY = 50257
CHECKED = 8
TOLERANCE = 1e-4  # of the largest logit


def shapes_list() -> Iterator[tuple[str, tuple[int, ...]]]:
    width = 768
    yield from {"wte.weight": (VOCABULARY, width), "wpe.weight": (1024, width)}.items()
    parts: dict[str, tuple[int, ...]] = {"ln_1": (1,), "ln_2": (1,), "attn.c_attn": (1, 3)}
    parts |= {"attn.c_proj": (1, 1), "mlp.c_fc": (1, 4), "mlp.c_proj": (4, 1)}
    modules = {f"h.{i}.{name}": parts[name] for i in range(6) for name in parts}
    for name, widths in (modules | {"ln_f": (1,)}).items():
        yield f"{name}.weight", tuple(width * times for times in widths)
        yield f"{name}.bias", (width * widths[-1],)


def random_model_write(folder: Path) -> None:
    """Its tokenizer knows printable ASCII, and has no merges."""
    (folder / "config.json").write_text(json.dumps(CONFIG | {"layer_norm_epsilon": 1e-5}))
    letters = {letter: i for i, letter in enumerate(["Ġ", *map(chr, range(33, 127))])}
    (folder / "tokenizer.json").write_text(json.dumps({"model": {"vocab": letters, "merges": []}}))
    header, end = {}, 0
    for name, shape in shapes_list():
        begin, end = end, end + 4 * int(np.prod(shape))
        header[name] = {"dtype": "F32", "shape": shape, "data_offsets": [begin, end]}
    text, random = json.dumps(header).encode(), np.random.default_rng(0)
    with (folder / "model.safetensors").open("wb") as file:
        file.write(len(text).to_bytes(8, "little") + text)
        for name, shape in shapes_list():
            middle = 1 if "ln_" in name and name.endswith("weight") else 0
            file.write(((random.random(shape, np.float32) - 0.5) / 10 + middle).tobytes())


def weights_read(path: Path, device: str) -> dict[str, Any]:
    weights = {}
    with path.open("rb") as file:
        length = int.from_bytes(file.read(8), "little")
        for name, tensor in json.loads(file.read(length)).items():
            if name != "__metadata__":
                begin, end = tensor["data_offsets"]
                file.seek(8 + length + begin)
                values = np.fromfile(file, "<f4", (end - begin) // 4).reshape(tensor["shape"])
                weights[name.removeprefix("transformer.")] = torch.from_numpy(values).to(device)
    return weights


class Network:
    def __init__(self, folder: Path, device: str):
        self.config = json.loads((folder / "config.json").read_text())
        self.weights, self.device = weights_read(folder / "model.safetensors", device), device
        heads = self.config["n_head"]
        shape = (1, heads, self.config["n_positions"], self.config["n_embd"] // heads)
        self.caches = [
            [torch.zeros(shape, device=device) for _ in "kv"] for _ in range(self.config["n_layer"])
        ]

    def linear(self, x: Any, name: str) -> Any:
        return torch.addmm(self.weights[f"{name}.bias"], x, self.weights[f"{name}.weight"])

    def norm(self, x: Any, name: str) -> Any:
        weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return functional.layer_norm(x, bias.shape, weight, bias, self.config["layer_norm_epsilon"])

    def logits(self, tokens: list[int], start: int) -> Any:
        """After a whole prompt, or one more token."""
        count, end = len(tokens), start + len(tokens)
        words = self.weights["wte.weight"]
        x = words[torch.tensor(tokens, device=self.device)] + self.weights["wpe.weight"][start:end]
        for i, (keys, values) in enumerate(self.caches):
            parts = self.linear(self.norm(x, f"h.{i}.ln_1"), f"h.{i}.attn.c_attn")
            q, k, v = parts.view(1, count, 3, keys.shape[1], -1).permute(2, 0, 3, 1, 4)
            keys[:, :, start:end], values[:, :, start:end] = k, v
            mixed = functional.scaled_dot_product_attention(
                q, keys[:, :, :end], values[:, :, :end], is_causal=count > 1
            )
            x = x + self.linear(mixed.transpose(1, 2).reshape(count, -1), f"h.{i}.attn.c_proj")
            h = self.linear(self.norm(x, f"h.{i}.ln_2"), f"h.{i}.mlp.c_fc")
            x = x + self.linear(functional.gelu(h, approximate="tanh"), f"h.{i}.mlp.c_proj")
        return functional.linear(self.norm(x[-1:], "ln_f"), words)[0]

    def speed(self, prompt: list[int], count: int) -> float:
        """As the example does, it leaves out the first two tokens."""
        times, token = [], int(self.logits(prompt, 0).argmax())
        for position in range(len(prompt), len(prompt) + count - 1):
            token = int(self.logits([token], position).argmax())
            times.append(time.perf_counter())
        return (count - 2) / (times[-1] - times[0])


def example_run(asked: argparse.Namespace, folder: Path, *options: Any) -> str:
    settings = {"LAZULI_DEVICE": asked.device, "LAZULI_TIER": "compiled"}
    command = [asked.program, *map(str, options), folder, PROMPT]
    done = subprocess.run(command, env=os.environ | settings, capture_output=True, check=False)
    if done.returncode != 0:
        sys.exit(done.stderr.decode(errors="replace"))
    return done.stderr.decode(errors="replace")


def compare(asked: argparse.Namespace, folder: Path, scratch: Path) -> None:
    print(example_run(asked, folder, "-n", CHECKED, "-o", scratch / "out.npz").splitlines()[0])
    with np.load(scratch / "out.npz") as saved:
        tokens, got = saved["tokens"].tolist(), saved["logits"]
    network = Network(folder, "cuda" if asked.device == "gpu" else "cpu")
    prompt = tokens[: -len(got)]
    steps = [(prompt, 0), *(([tokens[i]], i) for i in range(len(prompt), len(tokens) - 1))]
    want = np.stack([network.logits(*step).cpu().numpy() for step in steps])
    difference = np.abs(got - want).max() / np.abs(want).max()
    print(f"logits differ by {difference:.1e} of the largest")

    ours, theirs, launches = [], [], ""
    for _ in range(asked.runs):
        report = example_run(asked, folder, "-n", asked.tokens)
        found = re.search(r"^(\d+) tokens on.*\n([\d.]+) tokens a second, (\d+)", report, re.M)
        if not found:
            sys.exit(f"the text ended too soon to be timed: {report}")
        ours.append(float(found[2]))
        launches = found[3]
        theirs.append(network.speed(prompt, int(found[1])))
    print(f"lazuli: {statistics.median(ours):.1f} tokens a second, {launches} launches each")
    print(f"torch {torch.__version__}: {statistics.median(theirs):.1f} tokens a second")
    if not difference <= TOLERANCE:
        sys.exit("the logits differ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="of a published model")
    parser.add_argument("--device", choices=["gpu", "cpu"], default="cpu")
    parser.add_argument("--tokens", type=int, default=200)
    parser.add_argument("--runs", type=int, default=3, help="of which the median counts")
    built = Path(__file__).resolve().parents[1] / "build" / "examples" / "gpt2"
    parser.add_argument("--program", type=Path, default=built)
    asked = parser.parse_args()
    torch.set_num_threads(len(os.sched_getaffinity(0)))
    with tempfile.TemporaryDirectory() as scratch, torch.inference_mode():
        if not asked.folder:
            random_model_write(Path(scratch))
        compare(asked, asked.folder or Path(scratch), Path(scratch))


if __name__ == "__main__":
    main()
