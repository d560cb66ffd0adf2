import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import nbclient
import nbformat
import pytest
from shapes import gaussian
from threadpoolctl import threadpool_info, threadpool_limits

import intdim
from intdim.runtime import Runtime, single_threaded_blas

POINTS = gaussian(n=3000)


def blas_threads():
    return [entry["num_threads"] for entry in threadpool_info() if entry["user_api"] == "blas"]


def test_calls_from_threads_agree_and_leave_blas_as_it_was():
    expected = intdim.estimate(POINTS).to_dict()["interval"]
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(4) as pool:
        before = blas_threads()
        results = list(pool.map(intdim.estimate, [POINTS] * 4))
        assert blas_threads() == before
    # BLAS sums in another order on two threads, which only the thread that chose them can undo.
    assert all(result.to_dict()["interval"] == pytest.approx(expected) for result in results)


def test_blas_is_restored_when_the_first_of_two_threads_leaves_first():
    first, second = single_threaded_blas(), single_threaded_blas()
    before = blas_threads()
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as other:
        one.submit(first.__enter__).result()
        other.submit(second.__enter__).result()
        assert set(blas_threads()) == {1}
        one.submit(first.__exit__, None, None, None).result()
        other.submit(second.__exit__, None, None, None).result()
        assert blas_threads() == before


def test_a_failure_stops_the_work_and_is_the_earliest():
    started = []

    def work(number):
        started.append(number)
        if number in (3, 4):
            raise ValueError(number)

    with pytest.raises(ValueError, match="3"):
        Runtime(n_jobs=3).map(work, range(10**6))
    assert len(started) < 10**6


def test_a_notebook_runs_the_calls_and_shows_their_results(tmp_path):
    cells = [
        "import intdim; X = intdim.datasets.manifold('m7', n=3000).points",
        "intdim.estimate(X, progress=True)",
        "intdim.profile(X)",
        "intdim.estimate_local(X).plot();",
        "ran = intdim.benchmark.run({'own': lambda X: 2}, 'm7', instances=2, n_jobs=2)\n"
        "ran.scores()['own'].mpe",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    nbclient.execute(notebook, tmp_path, timeout=200)
    _, answer, profile, plot, score = (
        next((out.data for out in cell.outputs if "data" in out), None) for cell in notebook.cells
    )
    assert "Dimension 2 (" in answer["text/html"] and "<img" in profile["text/html"]
    assert "image/png" in plot and score["text/plain"] == "0.0"


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("start", multiprocessing.get_all_start_methods())
def test_calls_from_worker_processes_agree(start):
    expected = intdim.estimate(POINTS, "mle").to_dict()
    with ProcessPoolExecutor(1, multiprocessing.get_context(start)) as pool:
        assert pool.submit(intdim.estimate, POINTS, "mle").result(120).to_dict() == expected
