"""What the tests of `lazuli profile` share."""

import json

from command_line import lazuli
from harness import COMMAND, ROOT

PROFILED = COMMAND.parent / "tests" / "profiled"
SAMPLE = ROOT / "tests" / "data" / "profile-format-1.json"
# Given, so that only one test spends time on measuring it.
CEILING = ("--ceiling", "10,100")


def records_of(*arguments, **options):
    """What --json writes."""
    return json.loads(lazuli("profile", "--json", "-", *CEILING, *arguments, **options).stdout)


def sample():
    return json.loads(SAMPLE.read_text())


def saved(path, records):
    path.write_text(json.dumps(records))
    return path
