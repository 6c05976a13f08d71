"""Row plots that share one selection. `plots` draws them; `selection` reads and sets it."""

from regress.ui.linked import selection
from regress.ui.linked.component import plots

__all__ = ["plots", "selection"]
