"""Runs the `lazuli` command, for the tests of it."""

import functools
import json
import os
import subprocess

from harness import COMMAND


def lazuli(*arguments, status=0, environment=None, **options):
    """The finished process, whose exit status has been checked. Its streams are text by default."""
    defaults = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "timeout": 300}
    env = os.environ | {name: str(value) for name, value in (environment or {}).items()}
    done = subprocess.run([COMMAND, *arguments], env=env, **defaults | options)
    assert done.returncode == status, done.stderr
    return done


def printed(*arguments, **options):
    return lazuli("run", *arguments, **options).stdout.removesuffix("\n")


def complaint(*arguments, status, **options):
    """The message of a run that must fail, and print nothing else."""
    done = lazuli("run", *arguments, status=status, **options)
    assert not done.stdout
    assert done.stderr.startswith("lazuli: ")
    return done.stderr


@functools.cache
def has_platform(words):
    """Whether a driver with these words in its name, such as "Portable" or "Intel", is in use."""
    platforms = json.loads(lazuli("devices", "--json").stdout)["platforms"]
    return any(words in platform["name"] for platform in platforms)
