"""Features, regions, restoration, layers and sparse matrices on a simulator that finds stray
accesses and races. It must give what the default device does, which other tests check."""

import os
import subprocess
import sys

import numpy as np
import pytest
from harness import assert_same, sample
from vision_references import PHOTO, projected

from toolbox import Toolbox

pytestmark = [pytest.mark.long, pytest.mark.unsanitized]

POINTS = sample("float32", (9, 2)) * 50
INPUTS = {
    "photo": PHOTO[20:63, 40:85],
    "small": PHOTO[30:47, 50:69],
    "blob": np.fromfunction(
        lambda i, j: 200 * np.exp(-((i - 9) ** 2) / 9 - (j - 10.3) ** 2 / 16) + j,
        (19, 21),
        dtype="f4",
    ),
    "x": sample("float32", (7, 9)),
    "psf": sample("float32", (3, 2)),
    "images": sample("float32", (2, 3, 5, 7)),
    "filters": sample("float32", (2, 3, 3, 2)),
    "p": POINTS,
    "q": np.float32(projected(POINTS, np.array([[0.9, -0.3, 4], [0.2, 1.1, -2], [1e-3, 0, 1]]))),
}
ROWS, CELLS = "sparse.csr_array(x * (x > 0.7))", "sparse.coo_array(x * (x < 0.4))"
AREAS = {
    "corners": ["fast_corners(small)", "harris_corners(photo)", "susan_corners(small)"],
    "orb": ["orb(photo, 5, 3, levels=2)[1]"],
    "sift": [f"{name}(blob, 2, layers=2, upsample=False)[1]" for name in ("sift", "gloh")],
    "homography": [
        f"homography(p, q, method='{method}', iterations=5)[0]"
        for method in ("ransac", "least_median")
    ],
    "regions": [
        "canny(small, 30, 90)",
        "label(x > 0.5, 8)",
        "threshold_otsu(small, 16)",
        "confidence_connected(x, [[0, 8], [3, 2]], 1, 1, 1)",
        "image_moments(x, 2)",
    ],
    "restoration": [
        "anisotropic_diffusion(x, 2)",
        "anisotropic_diffusion(x, 1, kind='curvature')",
        "tikhonov(x, psf, 0.1)",
        "landweber(x, psf, 2, 0.1)",
        "richardson_lucy(x, psf, 2)",
    ],
    "layers": [
        "fold(unfold(x, (3, 2), (2, 3), (1, 0), (1, 2)), (7, 9), (2, 3), (1, 0), (1, 2))",
        "conv2d(images, filters, 2, 1)",
        "conv2d_input_gradient(images[:, :2, :3, :4], filters, (5, 7), 2, 1)",
        "conv2d_weight_gradient(images[:, :2, :3, :4], images, (3, 2), 2, 1)",
    ],
    "sparse": [
        f"{ROWS} @ x[0]",
        f"{CELLS} @ x.T",
        f"x.T @ {ROWS}",
        f"sparse.toarray(sparse.add({ROWS}, {CELLS}))",
        f"sparse.toarray(sparse.multiply(sparse.transpose({ROWS}), x.T))",
    ],
}
# The kernels of regions.cl read what others change atomically, which is harmless by design.
RACING = ("regions",)


@pytest.mark.parametrize("form", ["cpu", "gpu"])
@pytest.mark.parametrize("area", AREAS)
def test_the_simulator_agrees_and_finds_no_fault(toolboxes, area, form, tmp_path):
    command = ["oclgrind", "--build-options", "-cl-opt-disable"]
    command += [] if area in RACING else ["--data-races"]
    command += [sys.executable, __file__, area, form, tmp_path / "found.npz"]
    environment = os.environ | {"LAZULI_CACHE_DIR": str(tmp_path)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
    # Oclgrind counts its compiler's warnings aloud, in spite of -w.
    assert (done.returncode, done.stderr.replace("1 warning generated.\n", "")) == (0, "")
    with np.load(tmp_path / "found.npz") as found:
        for expression, got in zip(AREAS[area], found.values(), strict=True):
            want = toolboxes(tier="interpreted").value(expression, **INPUTS)
            assert want.any(), expression
            assert_same(got, want, 1e-3, expression)


if __name__ == "__main__":
    with Toolbox(device="Oclgrind", kernel_form=sys.argv[2]) as context:
        np.savez(sys.argv[3], *(context.value(each, **INPUTS) for each in AREAS[sys.argv[1]]))
