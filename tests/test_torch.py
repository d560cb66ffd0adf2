import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import intdim

torch = pytest.importorskip("torch")
local_dimension = intdim.torch.local_dimension
METHODS = ["mle", "mom"]


def normal(*shape, seed=0, dtype=torch.float64):
    return torch.tensor(np.random.default_rng(seed).normal(size=shape), dtype=dtype)


def with_gradient(batch, *arguments, **options):
    batch = batch.detach().requires_grad_()
    local = local_dimension(batch, *arguments, **options)
    local.log().mean().backward()
    return local.detach(), batch.grad


@pytest.mark.parametrize("method", METHODS)
def test_values_are_those_of_the_estimators(method):
    sets, others = normal(2, 3, 90, 6), normal(70, 6, seed=1)
    sets[1, 2, 60:] = sets[1, 2, :30]
    own = local_dimension(sets, 12, method=method)
    asked = local_dimension(sets, 12, method=method, reference=others)
    for place in np.ndindex(2, 3):
        assert_allclose(own[place], intdim.estimate_local(sets[place], method, k=12).dimension)
        expected = intdim.estimate_local(others, method, k=12, queries=sets[place])
        assert_allclose(asked[place], expected.dimension)
    assert_allclose(local_dimension(sets, 12, method=method, reference=sets.clone()), own)


@pytest.mark.parametrize("method", METHODS)
def test_gradcheck(method):
    batch, others = normal(2, 9, 3).requires_grad_(), normal(8, 3, seed=1).requires_grad_()
    assert torch.autograd.gradcheck(lambda x: local_dimension(x, 4, method=method), batch)
    assert torch.autograd.gradgradcheck(lambda x: local_dimension(x, 4, method=method), others)
    assert torch.autograd.gradcheck(
        lambda x, y: local_dimension(x, 4, method=method, reference=y), (batch, others)
    )


@pytest.mark.parametrize("method", METHODS)
def test_a_row_with_few_distinct_neighbours_uses_those(method):
    few = normal(6, 3)
    expected = local_dimension(few, 5, method=method).repeat(5)
    assert_allclose(local_dimension(few.repeat(5, 1), 20, method=method), expected)


@given(st.integers(0, 999), st.integers(1, 4), st.integers(2, 20), st.sampled_from(METHODS))
def test_ties_and_copies_leave_values_and_gradients_finite(seed, levels, k, method):
    grid = np.random.default_rng(seed).integers(levels, size=(30, 3))
    local, gradient = with_gradient(torch.tensor(grid, dtype=torch.float32), k, method=method)
    assert local.isfinite().all() and (local > 0).all() and gradient.isfinite().all()


def test_the_two_limits():
    for batch, limit in ((torch.zeros(9, 4), 1e-4), (torch.eye(9), 1e4)):
        local, gradient = with_gradient(batch, 4)
        assert_allclose(local, limit)
        assert not gradient.any()


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_float32_orders_tight_clusters_at_any_scale(scale):
    batch = ((normal(200, 16) * 1e-4 + normal(2, 16, seed=1).repeat(100, 1)) * scale).float()
    local, gradient = with_gradient(batch, 10)
    assert_allclose(local, intdim.estimate_local(batch, "mle", k=10).dimension, rtol=1e-4)
    assert gradient.isfinite().all()


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_mixed_precision_works_in_float32(dtype):
    batch = normal(100, 16, dtype=dtype)
    with torch.autocast("cpu", dtype):
        local, gradient = with_gradient(batch, 10)
    assert torch.equal(local, local_dimension(batch.float(), 10))
    assert gradient.dtype == dtype and gradient.isfinite().all()


def test_it_stays_on_the_device():
    local, gradient = with_gradient(torch.empty(2, 50, 4, device="meta"), 5)
    assert local.is_meta and local.shape == (2, 50) and gradient.is_meta


@pytest.mark.parametrize("fault", [torch.nan, torch.inf])
def test_a_fault_shows_in_its_own_set_alone(fault):
    sets = normal(2, 30, 3)
    sets[0, 4, 1] = fault
    local = local_dimension(sets, 5)
    assert local[0].isnan().all() and torch.equal(local[1], local_dimension(sets[1], 5))


@pytest.mark.parametrize(
    ("batch", "options", "cause"),
    [
        (np.ones((50, 3)), {}, "must be a tensor"),
        (torch.ones(50), {}, "rows, columns"),
        (torch.ones(32, 3), {}, "at least 33 rows"),
        (torch.ones(50, 3), {"reference": torch.ones(50, 4)}, "does not go with"),
        (torch.ones(50, 3), {"method": "tle"}, "one of mle, mom"),
    ],
)
def test_refusals(batch, options, cause):
    with pytest.raises(intdim.InputError, match=cause):
        local_dimension(batch, **options)
