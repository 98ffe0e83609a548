from importlib import resources
from itertools import pairwise

import numpy as np
import onnxruntime
import pytest

from models.arrays import bounds_of, product
from models.networks import int8
from models.networks.int8 import Int8Layer, Weights
from models.networks.window import Window
from models.reader.reader import load_reader

WAYS = [False, pytest.param(True, marks=pytest.mark.skipif(not int8.has_only_avx2(), reason="another processor"))]


def numbers(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape).astype(np.float32)


@pytest.fixture(params=WAYS, ids=["onnxruntime", "tiles"])
def either_way(request, monkeypatch):
    monkeypatch.setattr(int8, "has_only_avx2", lambda: request.param)


@pytest.mark.parametrize(("rows", "inner", "columns"), [(0, 3, 2), (4, 0, 2), (2, 3, 0), (1, 1, 1), (13, 50, 37)])
def test_product_of_any_shape_is_numpys(rows, inner, columns):
    left, right = numbers(rows, inner), numbers(columns, inner).T

    np.testing.assert_allclose(product(left, right), left @ right, atol=1e-4)


@pytest.mark.parametrize(("rows", "inner", "columns"), [(1, 48, 16), (13, 50, 37), (200, 192, 237)])
def test_int8_layer_is_near_full_precision(either_way, rows, inner, columns):
    inputs, matrix, bias = numbers(rows, inner), numbers(inner, columns, seed=1), numbers(columns)
    errors = Int8Layer(Weights.rounded(matrix, bias)).run(inputs) - (inputs @ matrix + bias)

    assert np.abs(errors).max() < 0.1 * np.sqrt(inner)


@pytest.mark.parametrize("sign", [1, -1])
def test_inputs_that_match_the_weights_overflow_no_sum(either_way, sign):
    levels = np.random.default_rng(0).choice(np.array([-64, 64], np.int8), (96, 20))
    levels[:, 0] = 64
    inputs = sign * levels.T.astype(np.float32, order="C")
    outputs = Int8Layer(Weights(levels, np.ones(20, np.float32), np.zeros(20, np.float32))).run(inputs)

    np.testing.assert_allclose(outputs, inputs @ levels, rtol=0.03, atol=1)


@pytest.mark.parametrize("dilation", [1, 2, 8])
def test_window_reads_its_neighbours_and_no_row_beyond_its_bounds(either_way, dilation):
    matrix, bias, bounds = numbers(3 * 48, 5), numbers(5), bounds_of([1, 7, 2, 29])
    window, rows = Window(matrix, bias, dilation), numbers(bounds[-1], 48, seed=1)
    together = window.run(rows, bounds)

    for first, stop in pairwise(bounds):
        padded = np.pad(rows[first:stop], [(dilation, dilation), (0, 0)])
        wanted = np.hstack([padded[: -2 * dilation], rows[first:stop], padded[2 * dilation :]]) @ matrix + bias
        np.testing.assert_allclose(together[first:stop], wanted, atol=1)
        assert np.array_equal(together[first:stop], window.run(rows[first:stop], bounds_of([stop - first])))


@pytest.mark.parametrize(("lang", "name"), [("en", "en"), ("de", "multilingual")])
def test_readers_network_answers_as_its_graph_does(lang, name):
    with (resources.files("models") / "readers" / f"{name}.npz").open("rb") as file:
        graph = onnxruntime.InferenceSession(np.load(file)["graph"].tobytes())
    own, bounds = load_reader(lang).weights, bounds_of([1, 2, 17, 256, 40])
    pieces = np.random.default_rng(0).integers(len(own.vectors), size=bounds[-1])
    words = own.vectors[pieces] * own.scales[pieces, None]
    wanted = np.vstack([graph.run(None, {"words": words[None, first:stop]})[0][0] for first, stop in pairwise(bounds)])
    outputs = own.network.run(words, bounds)

    assert (outputs - wanted).std(axis=1).max() < 0.05 * wanted.std()
    assert np.array_equal(own.network.run(words[3:20], bounds_of([17])), outputs[3:20])
