#!/usr/bin/env python3
"""Compares examples/gpt2 with transformers on a published model: its tokens, logits and text.

python3 tests/examples/gpt2_published.py FOLDER
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

PROGRAM = Path(__file__).resolve().parents[2] / "build" / "examples" / "gpt2"
TOLERANCE = 1e-5  # of the largest logit
PROMPTS = [
    "Hello",
    "It's 3.14159 o'clock;  we'll\tsee\n\n  they'RE naïve\u00a0Ünïcödé: 東京 🙂 ²½ x_1 ",
    "The end. <|endoftext|>Once upon a time, " + "there was a very long sentence, and " * 12,
]


def compare(folder, model, tokenizer, prompt):
    with tempfile.NamedTemporaryFile(suffix=".npz") as file:
        command = [PROGRAM, "-n", "24", "-o", file.name, folder, prompt]
        text = subprocess.run(command, capture_output=True, check=True).stdout
        with np.load(file.name) as saved:
            tokens, got = saved["tokens"].tolist(), saved["logits"]
    count = len(got)
    assert tokens[:-count] == tokenizer.encode(prompt)
    want = model(torch.tensor([tokens[:-1]])).logits[0, -count:].numpy()
    difference = np.abs(got - want).max()
    print(f"{len(tokens)} tokens: logits up to {np.abs(want).max():.0f} differ by {difference:.1e}")
    assert difference <= TOLERANCE * np.abs(want).max()
    assert tokens[-count:] == want.argmax(1).tolist()
    made = tokenizer.decode(tokens[-count:], True, clean_up_tokenization_spaces=False)
    assert text.decode(errors="replace") == f"{prompt}{made}\n"


def main(folder):
    model = AutoModelForCausalLM.from_pretrained(folder).eval()
    with torch.inference_mode():
        for prompt in PROMPTS:
            compare(folder, model, AutoTokenizer.from_pretrained(folder), prompt)


if __name__ == "__main__":
    main(*sys.argv[1:])
