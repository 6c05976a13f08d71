import pytest
from playwright.sync_api import expect

from tooling.plots import Plots, swipe

MINISTER, CONDUCTOR = 6, 16


@pytest.fixture
def phone(visit):
    return visit(width=390, height=800, has_touch=True, is_mobile=True)


def centred(locator):
    """Scrolls it to the middle of the screen, and gives its box."""
    locator.evaluate("node => node.scrollIntoView({block: 'center'})")
    return locator.bounding_box()


def swipe_down(page, box):
    x, y = box["x"] + 0.4 * box["width"], box["y"] + 0.2 * box["height"]
    swipe(page, (x, y), (x + 30, y + 100))


def expect_scrolled_from(locator, box):
    moved = "([node, y]) => node.getBoundingClientRect().y > y + 40"
    locator.page.wait_for_function(moved, arg=[locator.element_handle(), box["y"]])


def test_a_lasso_may_start_downwards_and_without_it_a_swipe_scrolls(phone):
    plots = Plots(phone.open("/diagnostics?example=duncan"))
    frame = plots.frame("leverage")
    plots.button("leverage", "Select with a lasso").tap()
    centred(frame)
    corners = [(0.13, 3.1), (0.13, -3), (0.28, -3), (0.2, 0.8), (0.28, 3.1)]
    swipe(phone.page, *(plots.pixel("leverage", *corner) for corner in corners))
    phone.shows("2 rows selected")
    assert plots.highlighted("fitted") == [MINISTER, CONDUCTOR]

    plots.button("leverage", "Select with a box").tap()
    swipe_down(phone.page, box := centred(frame))
    expect_scrolled_from(frame, box)


def test_a_swipe_over_a_chart_scrolls_and_zooms_only_once_that_tool_is_chosen(visit):
    phone = visit(width=700, height=450, has_touch=True, is_mobile=True)  # any narrower, and it has no tools
    phone.open("/?example=duncan").tab("Against the response")
    chart = phone.page.locator(".chart[data-ready]").first
    graph = chart.locator(".js-plotly-plot")
    swipe_down(phone.page, box := centred(chart))
    expect_scrolled_from(chart, box)
    assert graph.evaluate("graph => graph.layout.yaxis.autorange")

    chart.get_by_role("button", name="Zoom").dispatch_event("click")
    ticks = chart.locator(".ytick text").all_text_contents()
    swipe_down(phone.page, centred(chart))
    expect(chart.locator(".ytick text")).not_to_have_text(ticks)
