import io

from matplotlib.image import imread

from tooling.labs import Lab

BAR = (
    "opacity => getComputedStyle(document.querySelector('[data-testid=stApp]'), '::after').opacity == opacity"
)


def corner(app):
    """The colour of the window's top left corner, as bytes."""
    picture = app.page.screenshot(clip={"x": 2, "y": 1, "width": 1, "height": 1})
    return [round(255 * share) for share in imread(io.BytesIO(picture))[0, 0, :3]]


def test_the_bar_stays_until_the_plots_are_drawn(app):
    held = []
    app.context.route("**/vendor/plotly.min.js", lambda route: held.append(route))
    app.open("/diagnostics?example=duncan")  # the run has ended, but nothing can be drawn yet
    app.page.wait_for_selector(".linked:not([data-ready])")
    app.page.wait_for_function(BAR, arg=1)
    assert corner(app) == [0x1F, 0x86, 0xC9]

    held[0].continue_()
    app.page.wait_for_selector(".linked[data-ready]")
    app.page.wait_for_function(BAR, arg=0)
    assert corner(app) == [255, 255, 255]


def test_the_bar_stays_away_while_a_point_is_dragged(app):
    lab = Lab(app, "lab=influence")
    x, y = lab.centre(12)
    app.page.mouse.move(x, y)
    app.page.mouse.down()
    app.page.mouse.move(x - 20, y - 20)
    app.page.wait_for_selector("[data-dragging]")
    busy_animation = """() => {
        const page = document.querySelector("[data-testid=stApp]"), was = page.hasAttribute("data-busy");
        page.toggleAttribute("data-busy", true);
        const name = getComputedStyle(page, "::after").animationName;
        page.toggleAttribute("data-busy", was);
        return name;
    }"""
    assert app.page.evaluate(busy_animation) == "none"
    app.page.mouse.up()
    app.page.wait_for_selector("[data-dragging]", state="detached")
    assert app.page.evaluate(busy_animation) == "regress-working"
