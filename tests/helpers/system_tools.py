"""Runs the machine's tools, for the tests that need them."""

import os
import subprocess

from harness import LIBRARY


def output_of(*command, stdin=None, **environment):
    """What a command prints. It must succeed."""
    env = os.environ | {name: str(value) for name, value in environment.items()}
    done = subprocess.run(
        command, input=stdin, env=env, capture_output=True, text=True, timeout=900
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def small_device(limits):
    """The environment in which mock/small_device.c shrinks the devices of a process."""
    module = LIBRARY.parent / "tests" / "libmock_small_device.so"
    return {"LD_PRELOAD": str(module), "SMALL_DEVICE": limits}
