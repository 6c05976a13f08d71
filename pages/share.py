from regress.ui.shell import require_fit
from regress.ui.widgets import number_table

analysis, fit = require_fit()
number_table(fit.coefficients, key="coefficients", p_values=["p_value"])
