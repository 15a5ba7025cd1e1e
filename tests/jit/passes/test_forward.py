"""A write that the next one replaces is dropped."""

import pytest
from harness import sample


def rows(body):
    return "\n".join(body.format(i=i) for i in range(1, 40)) + "\ny = a"


def test_two_updates_of_an_element_take_one_write(contexts):
    body = "a[{i}, {i}] -= sum(a[{i}, :{i}] * a[:{i}, {i}]); a[{i}, {i}] ^= a[{i} - 1, {i} - 1]"
    inputs = {"a": sample("int32", (40, 40))}
    contexts(tier="interpreted").check(rows(body), inputs, ["y"], launches=2 * 40)


@pytest.mark.parametrize(
    "between",
    [
        "a[{i}, :{i}] ^= a[{i}, 1 : {i} + 1]",  # overlaps the first write
        "a[{i}, :{i}] ^= sum(a)",
        "y2 = a[{i}, :{i}].copy(); a[{i}, :{i}] *= 3",
        "y2 = a.copy(); a[{i}, :{i}] *= 3",
        "a[{i}, :{i}] ^= a[{i}, :{i}][::-1] + a[0, :{i}]",
    ],
)
def test_what_lies_between_sees_the_first_write(contexts, between):
    body = "a[{i}, :{i}] += a[{i} - 1, :{i}]; " + between
    contexts(tier="interpreted").check(rows(body), {"a": sample("int32", (40, 41))})
