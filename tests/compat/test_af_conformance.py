"""libafopencl against results recorded from ArrayFire."""

import pytest
from af_cases import check_group


@pytest.mark.parametrize("group", ["elementwise", "shapes", "reductions", "random", "refusals"])
def test_results_are_arrayfires(af, group):
    check_group(af, group)
