from regress.ui.robustness import confounding, fragility, variants
from regress.ui.shell import require_fit

analysis, fit = require_fit()

effect = variants.choose_effect(fit)
result = variants.show(analysis, fit, effect)
confounding.show(result)
fragility.show(fit, effect)
