"""Retakes the manual's pictures. From the project's folder: `python -m docs.screenshots`."""

import io
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect

from tooling.browser import Dashboard, chromium, running_server

IMAGES = Path(__file__).with_name("images")


def take(app: Dashboard, name: str, plots: int = 0, height: int = 860) -> None:
    """Waits for that many plots and then for the page to stand still. 256 colours keep the file small."""
    expect(app.page.locator(".js-plotly-plot:visible")).to_have_count(plots)
    expect(app.page.get_by_test_id("stSkeleton")).to_have_count(0)
    app.page.mouse.move(0, 0)
    last = None
    while (shot := app.page.screenshot()) != last:
        last = shot
        app.page.wait_for_timeout(1000)
    picture = Image.open(io.BytesIO(shot)).convert("RGB")
    picture = picture.crop((0, 0, picture.width, height))
    picture.quantize(dither=Image.Dither.NONE).save(IMAGES / f"{name}.png", optimize=True)


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as store, running_server(store) as server, chromium() as browser:
        app = Dashboard(browser, server.url).open("/?example=trees")
        take(app, "data", height=730)
        app.go("Diagnostics")
        app.click("Remedies")
        take(app, "remedies", plots=7)
        app.click("Apply")
        app.go("Model")
        app.shows("statsmodels agrees")
        take(app, "model", plots=1)
        take(app.open("/diagnostics?example=duncan"), "diagnostics", plots=4)


if __name__ == "__main__":
    main()
