import pandas as pd
import pytest

from tests.support import EXAMPLES, needs
from tooling.firefox import PROGRAM, firefox


@needs(PROGRAM)
def test_the_main_job_from_an_upload_to_a_remedy_and_a_prediction(server, tmp_path):
    with firefox(tmp_path) as tab:
        tab.open(server.url)
        tab.upload(EXAMPLES / "trees.csv")
        tab.click("button", "See the diagnostics")
        tab.find(".st-key-findings", "The residuals are curved")
        drawn = ".st-key-four-plots [data-ready] [data-plot]"
        tab.until(
            f"[...document.querySelectorAll('{drawn}')].filter(p => p.querySelector('.point')).length == 4"
        )
        tab.click("[data-plot=leverage] .scatterlayer .point")
        tab.until("document.querySelectorAll('.st-key-four-plots [data-highlighted=\"1\"]').length == 4")

        tab.click("button", "Remedies")
        tab.click("[role=dialog] button", "Apply")
        tab.find(".st-key-status", "log(volume) ~ log(diameter) + log(height)")
        tab.find(".st-key-findings", "No fault seen")

        tab.click("[data-testid=stTopNavLink]", "Predict")
        tab.type(".st-key-value-0-number input", "12,5")
        tab.type(".st-key-value-1-number input", "80")
        tab.click("button", "Download")
        saved = tab.downloaded()
        assert tab.script_errors == []
    # In R, from lm(log(Volume) ~ log(Girth) + log(Height), trees).
    assert pd.read_csv(saved)["volume_median"][0] == pytest.approx(26.34511)
