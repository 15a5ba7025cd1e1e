"""Transposes that undo each other cost a whole kernel no copy."""

from harness import sample
from scipy import ndimage


def test_only_a_transpose_that_is_undone_is_free(tb):
    x, w = sample("float32", (9, 9, 9)), sample("float32", 11)
    want = ndimage.correlate1d(x, w, mode="constant")
    there, back, on = "x.transpose(1, 2, 0)", ".transpose(2, 0, 1)", ".transpose(1, 2, 0)"

    def launches(given, after, want):
        wanted = {f"correlate({given}, w, 'same', axes=2){after}": want}
        return tb.expect({"x": x, "w": w}, wanted)

    assert launches(there + back, ".T.T", want) == 1
    assert launches("x", on + on, want.transpose(2, 0, 1)) == 2
    assert launches("x.T[::-1].T", "", ndimage.correlate1d(x[..., ::-1], w, mode="constant")) == 2
