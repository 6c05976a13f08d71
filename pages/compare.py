from regress.ui.compare import paper, search, side_by_side
from regress.ui.shell import require_fit
from regress.ui.widgets import tabs

analysis, fit = require_fit()
tabs(
    "compare-tabs",
    {
        "Side by side": lambda: side_by_side.show(analysis, fit),
        "Table for a paper": lambda: paper.show(analysis),
        "Search for a model": lambda: search.show(analysis, fit),
    },
)
