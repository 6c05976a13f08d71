import re

from playwright.sync_api import expect

from tests.support import PITFALLS


def test_a_messy_upload_is_read_changed_and_undone(app, tmp_path):
    app.open().upload(PITFALLS / "totals_row.csv")
    app.shows("10 of 10 rows in use")
    app.shows("is the sum of the others")
    with app.rerun():
        app.page.get_by_text("Change how the file is read").click()
    with app.rerun():
        app.page.get_by_text("Keep it as data").click()
    app.shows("11 of 11 rows in use")
    app.click("Undo")
    app.shows("10 of 10 rows in use")

    (ragged := tmp_path / "ragged.csv").write_text("x,y\n1,2\n3,4,5\n6,7\n")
    app.upload(ragged)
    app.shows("Line 3 has 3 cells")
    app.shows("10 of 10 rows in use")
    app.click("See the diagnostics")
    expect(app.page).to_have_url(re.compile("/diagnostics"))


def test_filter_and_explore(app):
    app.open("/?example=duncan")
    app.tab("Rows and filters")
    app.widget("filter-column").locator("input").click()
    app.click("income", role="option")
    app.type("filter-value", "60")
    app.click("Add the filter")
    app.shows("14 of 45 rows pass")
    for tab, plots in [("Against the response", 3), ("Scatterplot matrix", 1), ("Correlations", 1)]:
        app.tab(tab)
        expect(app.page.locator(".js-plotly-plot:visible")).to_have_count(plots)


def test_the_scatterplot_matrix_goes_from_three_columns_to_two_and_back(app):
    app.open("/?example=trees").tab("Scatterplot matrix")
    titles = app.page.locator(".st-key-pairs .infolayer text").filter(visible=True)
    expect(titles).to_have_count(4)
    with app.rerun():
        app.page.get_by_label("Remove height").click()
    expect(titles).to_have_text(["diameter", "volume"])
    expect(app.page.locator(".st-key-pairs .scatterlayer .point")).to_have_count(31)
    app.choose("explore-pairs", "height")
    expect(titles).to_have_count(4)


def enter(app, key, text):
    box = app.widget(key).locator("input")
    box.click()
    box.press("ControlOrMeta+a")
    box.press_sequentially(text)
    with app.rerun():
        box.press("Enter")
    app.page.keyboard.press("Escape")


def test_typed_codes_and_filters_mean_what_was_typed(app, tmp_path):
    (path := tmp_path / "codes.csv").write_text("x,y\n-999,1\n-99,2\n3,4\n4,3\n5,7\n6,6\n40,9\n")
    app.open().upload(path)
    enter(app, "data-missing-codes", "-99")
    app.shows("6 of 7 rows in use")
    expect(app.widget("data-missing-codes")).not_to_contain_text("-999")
    app.tab("Rows and filters")
    app.widget("filter-column").locator("input").click()
    app.click("x", role="option")
    app.type("filter-value", "3,5")
    app.click("Add the filter")
    app.shows("4 of 7 rows pass")


def test_a_separator_typed_under_a_refused_upload(app, tmp_path):
    (path := tmp_path / "odd.txt").write_text("x,y\na,2\nb,4,5\nc,7\n")
    app.open().upload(path)
    enter(app, "retry-separator", "~~")
    app.shows("must be one character")
    enter(app, "retry-separator", "tab")
    app.shows("The cells are separated by tabs")
    expect(app.page.get_by_test_id("stException")).to_have_count(0)


def test_pointing_at_the_last_row_of_a_refused_file(app, tmp_path):
    (path := tmp_path / "ragged.csv").write_text("Trial 4\nx,y\n1,2\n3,5\n4,4\n7,8\n9,9,9,9\n")
    app.open().upload(path)
    app.shows("Line 7 has 4 cells")
    app.press("retry-target", "Last row of data")
    app.widget("table-retry-grid").hover()
    with app.rerun():  # the grid is a canvas, with a heading and rows of 28 pixels
        app.widget("table-retry-grid").locator(".dvn-scroller").click(position={"x": 300, "y": 189}, delay=50)
    app.shows("4 of 4 rows in use")


def test_an_interrupted_upload_says_so(app):
    app.open().context.route("**/upload_file/**", lambda route: route.abort())
    file = {"name": "a.csv", "mimeType": "text/csv", "buffer": b"a,b\n1,2"}
    app.page.locator("input[type=file]").first.set_input_files(file)
    expect(app.page.get_by_test_id("stFileChip").get_by_role("alert")).to_contain_text("was interrupted")
    app.page.get_by_test_id("stFileChip").hover()
    expect(app.page.get_by_test_id("stTooltipErrorContent")).to_contain_text("was interrupted")
