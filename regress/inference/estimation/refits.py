from regress.inference.model import Model  # TRANSITIONAL

without_rows = Model.without_rows
