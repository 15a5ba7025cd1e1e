"""The toolbox's whole kernels on a simulator that finds stray accesses, at awkward sizes."""

import os
import subprocess
import sys

import numpy as np
import pytest
from harness import sample
from image_references import mean_shifted
from scipy import ndimage, signal

from toolbox import Toolbox

pytestmark = pytest.mark.unsanitized


def kernels_check(tb):
    x, w = sample("float32", (9, 19)), sample("float32", (3, 4))
    wanted = {
        "convolve(x, w)": signal.convolve(x, w),
        "correlate(x[:, :8], w, 'same', 'reflect')": ndimage.correlate(x[:, :8], w, mode="mirror"),
        "convolve(x[0], x[1], 'same')": signal.convolve(x[0], x[1], "same"),
        "iir(x, [1], [2, 1, 0.5])": signal.lfilter([1], [2, 1, 0.5], x),
        "median_filter(x, (3, 4))": ndimage.median_filter(x, (3, 4)),
        "mean_shift(x, 1, 0.3)": mean_shifted(x[..., None], 1, 0.3, 5)[..., 0],
        "float32(label(x > 0.6, 8))": ndimage.label(x > 0.6, [[1] * 3] * 3)[0],
    }
    tb.expect({"x": x, "w": w}, wanted, "f4")
    photo, mask = sample("uint8", (18, 23, 3)), np.ones((3, 5), bool)
    seeds, open_ = x > 0.9, x > 0.5
    wanted = {
        "erode(photo, mask)": ndimage.grey_erosion(photo, (3, 5, 1)),
        "gaussian_filter(photo * 0 + 7, 1)": photo * 0 + 7,
        "dilate(x, mask)": ndimage.grey_dilation(x, (3, 5)),
        "binary_propagation(x > 0.9, x > 0.5)": ndimage.binary_propagation(seeds, mask=open_),
    }
    tb.expect({"x": x, "photo": photo, "mask": mask}, wanted)
    words = [np.random.RandomState(seed).randint(2**32, size=700, dtype="u4") for seed in (1, 2)]
    twisted = "mersenne_twister(stack([mersenne_state(1), mersenne_state(2)]), 700)[0]"
    tb.expect({}, {twisted: words})
    w[0, 0] = np.nan
    tb.expect(
        {"x": x, "w": w},
        {"convolve(x, w)[3:, -3:]": signal.convolve(x, np.nan_to_num(w))[3:, -3:]},
        "f4",
    )
    matrices = {"a": sample("complex64", (65, 17)), "b": sample("complex64", (17, 19))}
    tb.check(
        "y1 = a @ b; y2 = fft.ifft2(b[:12]); y3 = fft.irfft(fft.rfft(x[:2], 67), 67)",
        matrices | {"x": x},
    )


@pytest.mark.parametrize("form", ["cpu", "gpu"])
def test_kernels_stay_inside_their_arrays(form, tmp_path):
    command = ["oclgrind", "--build-options", "-cl-opt-disable", sys.executable, __file__, form]
    environment = os.environ | {"LAZULI_CACHE_DIR": str(tmp_path)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
    assert (done.returncode, done.stderr) == (0, "")


if __name__ == "__main__":
    with Toolbox(device="Oclgrind", kernel_form=sys.argv[1]) as context:
        kernels_check(context)
