from dataclasses import fields

import regress
from regress.inference.describing import glossary
from tests.support import example_frame


def test_every_statistic_and_column_has_a_name_and_a_meaning():
    fit = regress.fit(example_frame("duncan"), "prestige ~ income + type", confidence=0.9)
    tables = [fit.coefficients, fit.observations, fit.vif, fit.anova(), fit.pairwise("type")]
    for table in [*tables, fit.test("income").table, fit.bootstrap(50).table]:
        assert len(glossary.explanations(table.columns, fit)) == len(table.columns)
    assert set(glossary.STATISTICS) == {field.name for field in fields(fit.statistics)} - {
        "f_df",
        "df_model",
        "centred",
    }
    assert glossary.entry("conf_low", fit).name == "Lower 90%"
