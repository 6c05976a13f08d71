from regress.figures.labs.four_plots import MARGIN, TITLES, small_plots
from regress.figures.labs.marks import INK, dots, straight
from regress.figures.labs.picture import Picture
from regress.figures.theme import BLUE, GREY, axis, figure
from regress.labs.read_the_plots import Reading


def dial(reading: Reading) -> Picture:
    framed = [list(TITLES).index(reading.telling)] if reading.telling else []
    return Picture(small_plots(reading.fit, True), ["ab", "cd"], framed)


quiz = dial


def anscombe(reading: Reading) -> Picture:
    sets = [
        figure(
            [
                straight(each.line, [2, 20], INK, width=2),
                dots(each.x, each.y, BLUE if k == reading.chosen else GREY, size=9),
            ],
            axis("x", range=[2, 20], automargin=False),
            axis("y", range=[2, 14], automargin=False),
            f"Set {k + 1}",
            margin=MARGIN,
        )
        for k, each in enumerate(reading.quartet)
    ]
    return Picture([*sets, *small_plots(reading.fit, False)], ["abcd", "efgh"], [reading.chosen])
