"""tests/faults can fail only the calls that it stands in for, so it must keep up with the core."""

import re

import pytest
from harness import LIBRARY
from system_tools import output_of

pytestmark = pytest.mark.unsanitized


def test_the_shim_has_every_opencl_function_that_the_core_calls():
    called = re.findall(r" (cl[A-Z]\w+)", output_of("nm", "--undefined-only", "-D", LIBRARY))
    program = LIBRARY.parent / "tests" / "faults" / "fault_injection"
    wrapped = re.findall(r" __wrap_(\w+)", output_of("nm", program))
    assert len(called) > 30
    assert set(called) <= set(wrapped)
