"""NumPy, SciPy and scikit-learn, given Lazuli's arrays."""

import importlib

import lazuli
import numpy as np
import pytest

DATA = np.random.default_rng(0).normal(size=(12, 4))


def assert_on_device(result, expected):
    assert isinstance(result, lazuli.ndarray)
    np.testing.assert_allclose(np.asarray(result), expected, 1e-9, 1e-12, strict=True)


@pytest.mark.parametrize(
    "call",
    [
        lambda x: np.sin(x) + DATA,
        lambda x: DATA * x - np.float64(2) * x,
        lambda x: np.mean(x, axis=0),
        lambda x: np.concatenate([x, DATA]).T,
        lambda x: np.add.reduce(x),
        lambda x: np.linalg.norm(x, axis=1),
        lambda x: np.where(x > 0, x, 0),
    ],
)
def test_numpys_functions_stay_on_the_device(call, launches):
    result = call(lazuli.asarray(DATA))
    assert launches() == 0
    assert_on_device(result, call(DATA))


def test_what_only_numpy_has_runs_on_a_copy_that_cannot_lose_a_write():
    x = lazuli.asarray(DATA)
    np.testing.assert_array_equal(np.char.mod("%.1f", x), np.char.mod("%.1f", DATA))
    np.frompyfunc(abs, 1, 1)(x, out=x, casting="unsafe")
    assert_on_device(x, abs(DATA))
    host = np.zeros_like(DATA)
    host += x
    np.testing.assert_array_equal(host, abs(DATA))


def test_dlpack_and_files_go_both_ways(tmp_path):
    x = lazuli.from_dlpack(DATA.T)
    np.testing.assert_array_equal(np.from_dlpack(x * 1), DATA.T)
    lazuli.save(tmp_path / "x.npy", x)
    assert_on_device(lazuli.load(tmp_path / "x.npy"), DATA.T)


@pytest.mark.parametrize(
    "name",
    [
        "special.softmax",
        "special.logsumexp",
        "stats.zscore",
        "stats.skew",
        "fft.fft",
        "fft.rfft2",
        "cluster.vq.whiten",
    ],
)
def test_scipy_takes_and_returns_lazulis_arrays(name):
    module, _, function = f"scipy.{name}".rpartition(".")
    call = getattr(importlib.import_module(module), function)
    assert_on_device(call(lazuli.asarray(DATA)), np.asarray(call(DATA)))


def test_scikit_learn_fits_on_the_device():
    from sklearn import config_context
    from sklearn.decomposition import PCA
    from sklearn.linear_model import Ridge

    def results(x):
        components = PCA(2, svd_solver="full").fit_transform(x)
        return components, Ridge(solver="svd").fit(x, x[:, 0] * 2 + 1).predict(x)

    with config_context(array_api_dispatch=True):
        ours = results(lazuli.asarray(DATA))
    for result, expected in zip(ours, results(DATA), strict=True):
        assert_on_device(result, expected)
