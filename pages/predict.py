from regress.ui.predict import tables, typed
from regress.ui.shell import require_fit
from regress.ui.widgets import tabs

analysis, fit = require_fit()
tabs(
    "predict-tabs",
    {
        "Type values": lambda: typed.show(fit),
        "Upload new rows": lambda: tables.uploaded(analysis, fit),
        "Rows without a response": lambda: tables.without_response(analysis, fit),
    },
)
