"""What only a real GPU can show. Without one, these are skipped."""

from dataclasses import astuple

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from shapes import gaussian

import intdim

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
GPU = "cuda"
X = gaussian(5, 1500, 24)


@pytest.fixture
def searches(monkeypatch):
    """One entry for each search that the device finished, since a failed one falls back unseen."""
    from intdim.neighbors import device

    finished, search = [], device.nearest_on_device

    def counted(*arguments):
        finished.append(search(*arguments))
        return finished[-1]

    monkeypatch.setattr(device, "nearest_on_device", counted)
    return finished


@pytest.mark.parametrize("dtype", ["float64", "float32", "bfloat16", "float16", "int32"])
def test_a_tensor_of_any_type_is_searched_on_its_own_device(searches, dtype):
    tensor = torch.tensor(100 * X).to(getattr(torch, dtype))
    found = intdim.nearest_neighbors(tensor.to(GPU), 30)
    assert searches
    expected = intdim.nearest_neighbors(tensor, 30)
    assert_array_equal(found.indices, expected.indices)
    assert_array_equal(found.distances, expected.distances)


CALLS = {
    "estimate": lambda x: astuple(intdim.estimate(x).confidence_interval()),
    "groups": lambda x: intdim.estimate(x, "twonn", groups=(x[:, 0] > 0).long()).dimension,
    "local": lambda x: intdim.estimate_local(x).dimension,
    "queries": lambda x: intdim.estimate_local(x, k=20, queries=3 * x[:50]).dimension,
    "index": lambda x: intdim.Index(x).query(x[:5] + 1, 7).distances,
    "profile": lambda x: intdim.profile(x).dimension,
    "segment": lambda x: intdim.segment(x).labels,
    "padded": lambda x: (
        (
            intdim.estimate_each(x.view(5, 300, -1), "mle", mask=x.view(5, 300, -1)[..., 0] < 1)
        ).dimension
    ),
    "difference": lambda x: intdim.difference(x, x[:, :3], "mle").dimensions,
    "reduction": lambda x: intdim.reduction(x).size_for(recall=0.9),
    "outliers": lambda x: intdim.outlier_scores(x).scores,
    "columns": lambda x: intdim.select_columns(x, target=x[:, 3], most=2).columns,
}


@pytest.mark.parametrize("name", CALLS)
def test_every_call_answers_as_on_the_processor(name):
    tensor = torch.tensor(X, dtype=torch.float32, requires_grad=True)
    assert_allclose(CALLS[name](tensor.to(GPU)), CALLS[name](tensor), rtol=1e-9)


@pytest.mark.parametrize("columns", [8, 128, 4096])
@pytest.mark.parametrize("least", [0, -1])
def test_the_matrix_product_errs_by_less_than_the_proof_allows(columns, least):
    from intdim.neighbors import device

    values = np.random.default_rng(0).uniform(least, 1, (512, columns))
    halves = torch.tensor(values, device=GPU).half()
    exact, sizes = (side @ side.T for side in (halves.double(), halves.double().abs()))
    errors = (device.products(halves, halves) - exact).abs()
    assert (errors <= columns * 2.0**-22 * sizes).all()


def test_a_full_device_leaves_the_search_to_the_processor(request, searches):
    points = gaussian(5, 20_000, 24)
    tensor = torch.tensor(points, device=GPU)
    torch.cuda.empty_cache()
    request.addfinalizer(lambda: torch.cuda.set_per_process_memory_fraction(1.0))
    torch.cuda.set_per_process_memory_fraction(1e-6)
    found = intdim.nearest_neighbors(tensor, 10)
    assert not searches
    assert_array_equal(found.indices, intdim.nearest_neighbors(points, 10).indices)
    with pytest.raises(intdim.InputError, match="out of memory"):
        intdim.nearest_neighbors(tensor, 10, device=GPU)


def loss_and_gradient(batch, method):
    batch = batch.detach().requires_grad_()
    local = intdim.torch.local_dimension(batch, 12, method=method)
    local.log().sum().backward()
    assert local.device == batch.device
    return local.detach().cpu(), batch.grad.float().cpu()


@pytest.mark.parametrize("method", ["mle", "mom"])
@pytest.mark.parametrize("precision", ["highest", "medium"])
@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "float16"])
def test_the_loss_is_the_processors_under_any_precision(request, method, precision, dtype):
    batch = torch.tensor(X).view(3, 500, -1).to(getattr(torch, dtype))
    batch[0, 400:] = batch[0, :100]
    expected, slopes = loss_and_gradient(batch, method)
    request.addfinalizer(lambda: torch.set_float32_matmul_precision("highest"))
    torch.set_float32_matmul_precision(precision)
    with torch.autocast(GPU):
        local, gradient = loss_and_gradient(batch.to(GPU), method)
    assert_allclose(local, expected, rtol=1e-3)
    assert (gradient - slopes).norm() < 0.01 * slopes.norm()


def test_the_loss_passes_gradcheck_with_deterministic_algorithms(request):
    request.addfinalizer(lambda: torch.use_deterministic_algorithms(False))
    torch.use_deterministic_algorithms(True)
    batch = torch.tensor(X[:18, :3], device=GPU).view(2, 9, 3).requires_grad_()
    assert torch.autograd.gradcheck(lambda x: intdim.torch.local_dimension(x, 4), batch)
