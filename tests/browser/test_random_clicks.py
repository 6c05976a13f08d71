"""Random clicks in a real browser, some of them before the last has been answered.

For a long run, set REGRESS_RANDOM_CLICKS and REGRESS_RANDOM_SEED.
"""

import os
from contextlib import suppress
from random import Random
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import Error, expect

from app import PAGES
from regress.design.scaling import SCALING_WORDS
from regress.errors import RegressError
from regress.examples import EXAMPLES, open_example
from regress.inference.fit import Fit
from regress.store.query import from_query
from regress.wording import signed
from tests.random_use import checks, inputs

CLICKS = int(os.environ.get("REGRESS_RANDOM_CLICKS", "20"))
SEED = int(os.environ.get("REGRESS_RANDOM_SEED", "1"))
WORKABLE = """button:enabled:not([aria-label^=Help], [data-testid=stDownloadButton] *, .linked *,
    [data-testid=stFileUploader] *, [data-testid=stElementToolbar] *), summary, [role=tab], [role=combobox],
    input[type=text], [data-testid=stCheckbox] label, [data-testid=stRadio] label, [data-testid=stSlider],
    [data-testid=stPageLink] a, [data-testid=stDataFrame], .linked-plot, .lab-handles, .chart"""
IDLE = "[data-testid=stApp][data-test-script-state=notRunning]"
# Where on the screen to click, once it is scrolled to. A dialog covers the page.
AIM = """([workable, draw]) => {
    const scope = document.querySelector("[role=dialog]") ?? document.querySelector("[data-testid=stMain]");
    const all = [...scope.querySelectorAll(workable)].filter(one => one.checkVisibility());
    const target = all[Math.floor(draw * all.length)] ?? scope;
    target.scrollIntoView({ block: "center" });
    const { x, y, width, height } = target.getBoundingClientRect();
    const classes = target.classList.value;
    const kind = target.matches("input") ? target.role ?? "text" : target.dataset.testid ?? classes;
    return { x, y, width, height, kind, name: (target.ariaLabel ?? target.textContent).slice(0, 40) };
}"""


def test_random_clicks_meet_no_fault_and_no_stale_number(app):
    random, page = Random(SEED), app.page
    app.open("/model?example=duncan")
    for _ in range(CLICKS):
        with suppress(Error):  # in a hurry, what was aimed at may have gone
            act(app, random)
        if random.random() < 0.4:
            continue
        settle(page)
        assert app.script_errors == app.outside_requests == []
        assert not page.get_by_text("a fault of its own").count()
        assert not page.get_by_test_id("stException").count()
        assert not page.get_by_text("BidiComponent Error").count()
        address = page.url
        try:
            matches_its_address(app)
        except AssertionError:
            if page.url == address:
                raise
            matches_its_address(app)  # the last click's run had not yet begun


def act(app, random):
    page, draw = app.page, random.random()
    if draw < 0.2:
        page.keyboard.press("Escape")
        title = random.choice([*PAGES, *["model", "diagnostics"] * 2]).title()
        print("go to", title)  # pytest shows the story on a failure
        page.get_by_test_id("stTopNavLink").filter(has_text=title, visible=True).first.click(timeout=3000)
    elif draw < 0.24:
        app.open(f"/{random.choice(['model', 'diagnostics'])}?example={random.choice(list(EXAMPLES))}")
        print("open", page.url)
    elif draw < 0.4 and (uploaders := page.locator("input[type=file]")).count():
        name, raw = inputs.file(random)
        print("upload", name)
        uploaders.last.set_input_files({"name": name, "mimeType": "text/plain", "buffer": raw}, timeout=3000)
    else:
        work(page, page.evaluate(AIM, [WORKABLE, random.random()]), random)


def work(page, target, random):
    print("click", target["kind"], target["name"])

    def somewhere():
        across, down = random.uniform(0.2, 0.8), random.uniform(0.2, 0.8)
        return target["x"] + across * target["width"], target["y"] + down * target["height"]

    page.mouse.move(*somewhere())
    page.mouse.down()
    if target["kind"].startswith(("linked", "lab")):
        page.mouse.move(*somewhere(), steps=2)
    page.mouse.up()
    if target["kind"] == "combobox":
        options = page.get_by_role("option")
        options.first.wait_for(timeout=2000)
        options.nth(random.randrange(options.count() or 1)).click(timeout=2000)
        page.keyboard.press("Tab")
    elif target["kind"] == "text":
        analysis = in_address(page) or open_example("duncan")
        page.keyboard.press("Control+A")
        page.keyboard.insert_text(inputs.text(random, analysis.table.frame, inputs.FORMULAS))
        page.keyboard.press("Enter")


def settle(page):
    """Until no run has been under way for a few frames."""
    page.evaluate("window.calm = 0")
    page.wait_for_function("idle => (calm = document.querySelector(idle) ? calm + 1 : 0) > 8", arg=IDLE)


def in_address(page):
    """An example's address holds its whole analysis."""
    query = dict(parse_qsl(urlsplit(page.url).query))
    return from_query(query, open_example(query["example"])) if "example" in query else None


def matches_its_address(app):
    """The Model page's numbers are a fresh fit's, and its controls show that fit's settings."""
    if not app.widget("headline").count() or (analysis := in_address(app.page)) is None:
        return
    with suppress(RegressError):
        fit = Fit(analysis.table.frame, analysis.spec)
        expected = list(map(signed, checks.headline(fit)))
        expect(app.widget("headline").get_by_test_id("stMetricValue")).to_have_text(expected)
        scaling = app.widget("scaling").locator("[aria-checked=true]")
        expect(scaling).to_have_text(SCALING_WORDS[fit.spec.scaling].name)
        expect(app.widget("intercept").locator("input")).to_be_checked(checked=fit.design.formula.intercept)
