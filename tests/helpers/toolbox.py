"""A Context with liblazuli-toolbox's functions in its language.

tb.expect({"x": x}, {"median_filter(x, 3)": ndimage.median_filter(x, 3)})
"""

import ctypes

import numpy as np
import pytest
from harness import LIBRARY, Context, LazuliError, assert_same, library

# The names that scipy.ndimage has for the modes of pad.
BORDERS = {
    "constant": "constant",
    "edge": "nearest",
    "symmetric": "reflect",
    "reflect": "mirror",
    "wrap": "grid-wrap",
}


class Toolbox(Context):
    def __init__(self, **options):
        library()
        super().__init__(**options)
        register = ctypes.CDLL(
            str(LIBRARY.with_name("liblazuli-toolbox.so"))
        ).lz_register_toolbox_at
        if register(None, ctypes.c_void_p(self.handle)):
            raise LazuliError

    def values(self, inputs, expressions):
        """Computes expressions together, so that those of one shape share a kernel."""
        names = [f"y{index}" for index in range(len(expressions))]
        program = "\n".join(map("{} = {}".format, names, expressions))
        result = self.run(program, inputs, names)
        return [result[name] for name in names], result.launches

    def expect(self, inputs, wanted, dtype=None, tolerance=None):
        """Compares each expression with its reference, and returns the number of launches.

        The results must have the references' types, or else `dtype`.
        """
        values, launches = self.values(inputs, list(wanted))
        for got, (expression, want) in zip(values, wanted.items(), strict=True):
            assert_same(got, np.asarray(want, dtype), tolerance, expression)
        return launches

    def refuses(self, inputs, expression, status, words):
        with pytest.raises(LazuliError) as caught:
            self.types(expression, inputs)
        assert caught.value.status == f"LZ_ERROR_{status}", caught.value.message
        assert words in caught.value.message
