from regress.ui.classroom import lineup
from regress.ui.shell import require_fit

lineup.show(*require_fit())
