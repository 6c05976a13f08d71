"""A fit as JSON, with every digit. What is undefined or infinite is null."""

import json
from typing import TYPE_CHECKING, Any

import msgspec
import pandas as pd

from regress.diagnosis.doubts import Doubts
from regress.diagnosis.findings import diagnose

if TYPE_CHECKING:
    from regress.diagnosis.monitoring.result import Checked
    from regress.diagnosis.robustness.result import Robustness
    from regress.inference.fit import Fit
    from regress.inference.imputing.imputation import Imputation
    from regress.tables import Table

_FINDING_FIELDS = ("check", "level", "title", "seen", "consequence", "variables", "rows")


def as_json(
    table: "Table",
    fit: "Fit",
    wild: pd.DataFrame | None,
    variants: "Robustness | None",
    imputation: "Imputation | None",
    crosscheck: bool,
) -> str:
    findings = diagnose(fit)
    doubted = Doubts.of(findings).why(fit.coefficients.index)
    document = {
        "data": {"name": table.name, "rows": len(table.frame), "notes": list(table.notes)},
        "spec": fit.spec,
        "coefficients": _records(fit.coefficients.assign(in_doubt=pd.array(doubted, dtype=object)), "term"),
        "statistics": fit.statistics,
        "vif": _records(fit.vif, "term"),
        "left_out": [{"reason": group.reason, "rows": group.rows.tolist()} for group in fit.design.left_out],
        "notes": fit.notes,
        "findings": [{name: getattr(finding, name) for name in _FINDING_FIELDS} for finding in findings],
    }
    if wild is not None:
        document["wild_test"] = _records(wild, "function")
    if imputation is not None:
        pooled = imputation.table.assign(missing_information=imputation.missing_information)
        document["imputed"] = {
            "table": _records(pooled, "term"),
            "n": imputation.n,
            "notes": imputation.notes,
        }
    if variants is not None:
        document["robustness"] = {
            "effect": variants.effect.name,
            "verdict": variants.verdict,
            "table": _records(variants.table, "variant"),
            "robustness_value": variants.robustness_value,
            "notes": [variants.caution, *variants.notes, *variants.on_confounding],
        }
    if crosscheck:
        check = fit.crosscheck()
        document["crosscheck"] = {
            "agrees": check.agrees,
            "summary": check.summary,
            "table": _records(check.table, "quantity"),
        }
    return _encoded(document)


def checked_json(table: "Table", checked: "Checked") -> str:
    figures = ("n", "bias", "rmse", "expected_rmse", "coverage", "verdict", "notes")
    document = {"data": {"name": table.name, "rows": len(table.frame), "notes": list(table.notes)}}
    document |= {name: getattr(checked, name) for name in figures}
    findings = [{name: getattr(finding, name) for name in _FINDING_FIELDS} for finding in checked.findings]
    return _encoded({**document, "findings": findings})


def _encoded(document: dict[str, Any]) -> str:
    # msgspec knows dataclasses and writes NaN as null; json then escapes to ASCII, which any pipe carries.
    return json.dumps(
        json.loads(msgspec.json.encode(document, enc_hook=lambda scalar: scalar.item())), indent=2
    )


def _records(frame: pd.DataFrame, key: str) -> list[dict[Any, Any]]:
    return frame.rename_axis(key).reset_index().to_dict("records")
