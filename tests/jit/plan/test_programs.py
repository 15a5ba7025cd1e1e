"""Whole programs: NumPy's results, within a budget of launches, in both kernel forms."""

import pytest
from program_cases import CASES, inputs_for


@pytest.mark.parametrize(("budget", "declarations", "program"), CASES)
def test_program(both_forms, budget, declarations, program):
    both_forms.check(program, inputs_for(declarations), launches=int(budget))
