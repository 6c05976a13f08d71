import io
from xml.etree import ElementTree

import pytest
from PIL import Image

from regress.examples import open_example
from regress.export.pictures import pictures, png_and_svg
from regress.figures.diagnostics import fitted_plot, leverage_plot, qq_plot
from tests.export.samples import fitted, large, marked_up, pitfall


def texts(svg):
    return [node.text for node in ElementTree.fromstring(svg).findall(".//{*}text")]


def test_each_plot_comes_as_png_and_svg():
    files = pictures(fitted(open_example("duncan"))[1])
    assert len(files) == 10
    assert Image.open(io.BytesIO(files["normal-qq.png"])).size == (1600, 1100)
    assert {"Residuals against leverage", "Leverage", "minister"} <= set(
        texts(files["residuals-leverage.svg"])
    )
    assert files["residuals-fitted.svg"].count(b"fill: #1f86c9") == 45


def test_markup_stays_text():
    svg = png_and_svg(fitted_plot(marked_up()[1]))["svg"]
    assert any(text.startswith("Fitted </script><script>") for text in texts(svg))
    assert b"<script" not in svg and b"<img" not in svg


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda: fitted_plot(large()[1]), "Density of 30,000 rows"),
        (lambda: qq_plot(pitfall("perfect_fit", "fahrenheit ~ celsius")[1]), "The fit is exact"),
        (lambda: leverage_plot(pitfall("leverage_one", "y ~ x + site")[1]), "with leverage 1"),
    ],
)
def test_a_plots_remarks_are_drawn_too(make, said):
    assert any(said in text for text in texts(png_and_svg(make())["svg"]))
