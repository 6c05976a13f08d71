import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from regress.design.spec import Spec
from regress.errors import RegressError
from regress.ui import cache
from regress.ui.memory import BoundedCache
from tests.store.samples import noise


@pytest.fixture(autouse=True)
def results(monkeypatch):
    monkeypatch.setattr(cache, "_results", results := BoundedCache(5_000_000, 1000, grace=0))
    return results


def test_identical_uploads_share_their_cells_and_fits():
    first, second = noise(1), noise(1)
    assert cache.fit_of(first.table, first.spec) is cache.fit_of(second.table, second.spec)
    assert first.table.frame is second.table.frame


def test_one_changed_cell_of_a_large_table_is_another_table():
    first, second = noise(1, rows=60_000), noise(1, rows=60_000)
    second.table.frame.loc[31_234, "y"] += 1
    rss = [cache.fit_of(analysis.table, analysis.spec).statistics.rss for analysis in (first, second)]
    assert rss[0] != rss[1]


def test_nobody_sees_the_name_that_another_gave_the_same_cells():
    def name_of(table):
        return table.name

    table = noise(1).table
    assert [cache.derived(name_of, replace(table, name=name)) for name in "ab"] == ["a", "b"]


def test_fits_are_bounded_in_bytes(results):
    table = noise(1, rows=10_000).table
    fits = [weakref.ref(cache.fit_of(table, Spec("y ~ x", excluded=(row,)))) for row in range(1, 20)]
    gc.collect()
    assert results.size <= 5_000_000 and fits[0]() is None and fits[-1]() is not None


def test_a_table_that_no_visit_holds_is_freed_with_its_results():
    analysis = noise(77)
    cache.derived(lambda fit: [fit], cache.fit_of(analysis.table, analysis.spec))
    frame = weakref.ref(analysis.table.frame)
    del analysis
    cache.release_unused()
    gc.collect()
    assert frame() is None


def test_a_refusal_is_remembered_with_its_ways_out():
    analysis, refusals = noise(1), []
    for _ in range(2):
        with pytest.raises(RegressError) as refusal:
            cache.fit_of(analysis.table, Spec("y ~ log(x)"))
        refusals.append((str(refusal.value), refusal.value.rows))
    assert refusals[0] == refusals[1]
    assert refusals[0][1] == tuple(analysis.table.frame.query("x <= 0").index)


def test_a_class_that_asks_at_once_computes_once():
    table, calls, ready = noise(1).table, [], threading.Barrier(8)

    def slow(table):
        calls.append(table)
        threading.Event().wait(0.05)
        return object()

    def ask(_):
        ready.wait()
        return cache.derived(slow, table)

    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(ask, range(8)))) == len(calls) == 1
