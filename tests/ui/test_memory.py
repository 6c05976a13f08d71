import numpy as np
import pandas as pd
import pytest

from regress.ui.memory import BoundedCache, size_in_bytes


@pytest.fixture
def cache():
    cache = BoundedCache(most_bytes=100, most_items=5, grace=5, clock=lambda: cache.now)
    cache.now = 0
    return cache


def held(cache, keys):
    return "".join(key for key in keys if cache.get(key))


def test_the_least_recently_used_go_until_the_bytes_fit(cache):
    for key in "abc":
        cache.put(key, None, 30, "table")
    cache.now = 10
    cache.get("a")
    cache.put("d", None, 60, "table")
    assert held(cache, "abcd") == "ad" and cache.size == 90


def test_what_a_page_is_drawing_stays_until_it_is_done(cache):
    cache.put("a", None, 500, "table")
    cache.put("b", None, 1, "table")
    assert held(cache, "ab") == "ab"
    cache.now = 10
    cache.keep_only({"table"})
    assert held(cache, "ab") == "b"


def test_many_small_items_are_bounded_too(cache):
    for key in "abcdefg":
        cache.put(key, None, 1, "table")
    assert held(cache, "abcdefg") == "cdefg"


def test_results_of_a_closed_table_go(cache):
    cache.put("a", None, 1, "open")
    cache.put("b", None, 1, "closed")
    cache.now = 10
    cache.keep_only({"open"})
    assert held(cache, "ab") == "a" and cache.size == 1


def test_sizes_count_each_array_once_and_whole():
    array, frame = np.zeros(100_000), pd.DataFrame(np.zeros((50_000, 2)))
    value = {"views": [array[:1], array[1:2]], "frame": (frame,)}
    assert size_in_bytes(value) == pytest.approx(1_600_000, rel=0.01)
    assert size_in_bytes(value, apart_from=[frame]) == pytest.approx(800_000, rel=0.01)
