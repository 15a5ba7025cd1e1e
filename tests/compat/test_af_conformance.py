"""libafopencl against results recorded from ArrayFire."""

import pytest
from af_cases import THIRDS, check_group


@pytest.mark.parametrize("group", ["elementwise", "random", "refusals"])
def test_results_are_arrayfires(af, group):
    check_group(af, group)


@pytest.mark.parametrize("part", THIRDS)
@pytest.mark.parametrize("group", ["shapes", "reductions"])
def test_shapes_and_reductions_are_arrayfires(af, group, part):
    check_group(af, group, part=part)
