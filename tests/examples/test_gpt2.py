"""examples/gpt2 on a tiny random model, against the same network in NumPy without a cache."""

import json
import os
import re
import subprocess

import numpy as np
import pytest
import safetensors.numpy
from command_line import lazuli
from harness import COMMAND, assert_same

LAYERS, HEADS, WIDTH, POSITIONS = 2, 2, 16, 40
VISIBLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
HIDDEN = [byte for byte in range(256) if byte not in VISIBLE]
LETTERS = [chr(byte if byte in VISIBLE else 256 + HIDDEN.index(byte)) for byte in range(256)]
MERGES = [("h", "e"), ("t", "h"), ("Ġ", "t"), ("Ġt", "he"), ("e", "Ġ"), ("'", "s"), ("Ã", "©")]
WORDS = [*LETTERS, *map("".join, MERGES), "<|endoftext|>"]
# More than a block of tokens. The first merge takes the h, and none joins two words.
PROMPT = "the  the's café<|endoftext|>12 th\u00ad!\n"
PIECES = "t he Ġ Ġthe 's Ġ c a f Ã© <|endoftext|> 1 2 Ġ th Â Ń ! Ċ"


def weights_draw():
    random = np.random.default_rng(0)
    shapes = {"wte.weight": (len(WORDS), WIDTH), "wpe.weight": (POSITIONS, WIDTH)}
    maps = {"attn.c_attn": (1, 3), "attn.c_proj": (1, 1), "mlp.c_fc": (1, 4), "mlp.c_proj": (4, 1)}
    parts = maps | {"ln_1": (1,), "ln_2": (1,)}
    modules = {f"h.{i}.{name}": parts[name] for i in range(LAYERS) for name in parts}
    for name, widths in (modules | {"ln_f": (1,)}).items():
        shapes[f"{name}.weight"] = tuple(WIDTH * times for times in widths)
        shapes[f"{name}.bias"] = (WIDTH * widths[-1],)
    return {name: random.normal(0, 0.5, shape).astype("f4") for name, shape in shapes.items()}


WEIGHTS = weights_draw()


def logits_of(tokens):
    def linear(x, name):
        return x @ WEIGHTS[f"{name}.weight"] + WEIGHTS[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-3)
        return x * WEIGHTS[f"{name}.weight"] + WEIGHTS[f"{name}.bias"]

    count = len(tokens)
    x = WEIGHTS["wte.weight"][tokens].astype("f8") + WEIGHTS["wpe.weight"][:count]
    for layer in (f"h.{i}" for i in range(LAYERS)):
        parts = linear(norm(x, f"{layer}.ln_1"), f"{layer}.attn.c_attn")
        q, k, v = (part.reshape(count, HEADS, -1) for part in np.split(parts, 3, axis=1))
        e = np.tril(np.exp(np.einsum("ihd,jhd->hij", q, k) / np.sqrt(WIDTH / HEADS)))
        mixed = np.einsum("hij,jhd->ihd", e / e.sum(2, keepdims=True), v)
        x = x + linear(mixed.reshape(count, WIDTH), f"{layer}.attn.c_proj")
        h = linear(norm(x, f"{layer}.ln_2"), f"{layer}.mlp.c_fc")
        h = h / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (h + 0.044715 * h**3)))
        x = x + linear(h, f"{layer}.mlp.c_proj")
    return norm(x, "ln_f") @ WEIGHTS["wte.weight"].T


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config = {"model_type": "gpt2", "n_layer": LAYERS, "n_head": HEADS, "n_embd": WIDTH}
    config |= {"n_positions": POSITIONS, "layer_norm_epsilon": 1e-3}
    (tmp_path / "config.json").write_text(json.dumps(config))
    merges = [*map(" ".join, MERGES[:3]), *MERGES[3:]]
    vocabulary = {word: number for number, word in enumerate(WORDS)}
    tokenizer = {"model": {"vocab": vocabulary, "merges": merges}}
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer))
    safetensors.numpy.save_file(WEIGHTS, "model.safetensors")


def gpt2(*arguments, status=0, **environment):
    command = [COMMAND.parent / "examples" / "gpt2", *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, timeout=300)
    assert done.returncode == status, done.stderr
    return done.stdout, done.stderr.decode()


def counts(report):
    return {name: int(n) for n, name in re.findall(r"(\d+) (builds|plans|copies)", report)}


@pytest.mark.slow_sanitized
def test_text_and_logits_up_to_the_last_position():
    prompt = [WORDS.index(piece) for piece in PIECES.split()]
    count = POSITIONS + 1 - len(prompt)
    text, report = gpt2("-n", count, "-o", "out.npz", ".", PROMPT, LAZULI_NO_DISK_CACHE="1")
    with np.load("out.npz") as saved:
        tokens, logits = saved["tokens"], saved["logits"]
    assert tokens[:-count].tolist() == prompt
    assert_same(logits, logits_of(tokens[:-1])[-count:].astype("f4"))
    assert (tokens[-count:] == logits.argmax(1)).all()
    made = bytes(LETTERS.index(letter) for token in tokens[-count:] for letter in WORDS[token])
    assert text == PROMPT.encode() + made + b"\n"
    assert counts(report)["plans"] < 12
    assert counts(report)["copies"] == 0


@pytest.mark.long
def test_warmed_by_two_tokens_it_builds_nothing_for_any_text():
    gpt2("-n", 2, ".", "a", LAZULI_RECORD="gpt2.lz", LAZULI_NO_DISK_CACHE="1")
    lazuli("warm", "gpt2.lz", "--bundle", "gpt2.lzb")
    frozen = {"LAZULI_BUNDLES": "gpt2.lzb", "LAZULI_NO_COMPILE": "1", "LAZULI_NO_DISK_CACHE": "1"}
    runs = [gpt2("-n", 22, "-t", 2, "-s", seed, ".", PROMPT, **frozen) for seed in (1, 1, 2)]
    assert runs[0][0] == runs[1][0] != runs[2][0]
    runs.append(gpt2("-n", POSITIONS, ".", "b", **frozen))
    assert [counts(report)["builds"] for _, report in runs] == [0] * 4
    assert len({counts(report)["plans"] for _, report in runs}) == 1


def test_what_cannot_work_is_named():
    assert "too many for 40 positions" in gpt2("-n", 40, ".", "ab", status=1)[1]
    assert "not UTF-8" in gpt2(".", os.fsdecode(b"\xff"), status=1)[1]
    assert "nowhere/tokenizer.json" in gpt2("nowhere", "a", status=1)[1]
