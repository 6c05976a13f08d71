"""No stale number: the screen is held against a fresh fit, and against itself with nothing remembered."""

import json
import re
from unittest import mock

import numpy as np

from regress import wording
from regress.errors import RegressError
from regress.inference.describing import glossary
from regress.inference.fit import Fit
from regress.ui import cache
from regress.ui.memory import BoundedCache
from tests.support import faultless

REMEMBERED = ("search-run", "crosscheck")  # results that a visit keeps beside the cache
TEXTS = ("markdown", "caption", "info", "warning", "error", "code")
# Said once, or whenever it is ready.
PASSING = re.compile(r"Cross.?-check|[Ss]earch is paused|link=")


def headline(fit):
    keys = (*glossary.headline_of(fit), *sorted({"aic", "bic"} & set(glossary.statistics_of(fit))))
    return [glossary.formatted(key, getattr(fit.statistics, key)) for key in keys]


def matches_a_fresh_fit(test):
    analysis = test.session_state["visit"].analysis
    try:
        fit = analysis and analysis.spec.formula and Fit(analysis.table.frame.copy(), analysis.spec)
    except RegressError:
        fit = None
    keyed = {node.key: node for node in test.main if node.type in ("flex_container", "dataframe")}
    if not fit:
        assert not {"headline", "table-coefficients", "findings", "prediction"} & keyed.keys()
        return
    if "status" in keyed:
        rows = f"{fit.design.rows_used:,} of {wording.count(len(fit.design.unfiltered), 'row')} in use"
        assert rows in keyed["status"].markdown[0].value.replace("\\", "")
    if "headline" in keyed:
        assert [metric.value.replace("−", "-") for metric in keyed["headline"].metric] == headline(fit)
    for table in keyed["table-coefficients"].dataframe if "table-coefficients" in keyed else ():
        shown = table.value
        assert shown.iloc[:, 0].tolist() == fit.coefficients.index.tolist()
        upto = 1 if "tests" in fit.estimates.unsupported else 4  # the estimate alone, or as far as p
        np.testing.assert_array_equal(shown.iloc[:, 1 : 1 + upto], fit.coefficients.iloc[:, :upto])


def computes_only_open_tabs(test):
    for tabs in test.get("tab_container"):
        assert sum(bool(tab.children) for tab in tabs.children.values()) == 1


def survives_forgetting(test):
    """Draws the page again with every result computed anew. Nothing on it may change."""
    before, analysis = _screen(test), test.session_state["visit"].analysis
    kept = {key: test.session_state[key] for key in REMEMBERED if key in test.session_state}
    for key in kept:
        del test.session_state[key]
    with mock.patch.object(cache, "_results", BoundedCache(2**30, most_items=1000, grace=5)):
        after = _screen(faultless(test._run()))
    for key, value in kept.items():
        test.session_state[key] = value
    assert test.session_state["visit"].analysis is analysis
    if before != after:
        lost, gained = ([item for item in a if item not in b] for a, b in ((before, after), (after, before)))
        raise AssertionError(f"Shown: {str(lost)[:1500]}\nComputed anew: {str(gained)[:1500]}")


def _screen(test):
    news = {id(alert) for alert in test.success}
    shown = ((node.type, node.key, _content(node)) for node in list(test._tree)[1:] if id(node) not in news)
    return [item for item in shown if item[2] is not None]


def _content(node):
    if node.type in TEXTS:
        return None if PASSING.search(node.value) else node.value
    if node.type == "metric":
        return node.label, node.value
    if node.type == "dataframe":
        return node.value.to_csv(), node.proto.arrow_data.styler.display_values
    if node.type == "html" and "<table>" in node.proto.body:
        return node.proto.body
    if node.type == "bidi_component" and node.proto.bytes:
        return node.proto.bytes
    if node.type == "bidi_component":
        data = json.loads(node.proto.json or node.proto.mixed.json)
        return {name: value for name, value in data.items() if name not in ("focus", "turn")}
    return None
