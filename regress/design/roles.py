"""What a column of numbers seems to be for, going by its name and its values."""

import re
from typing import Literal

import numpy as np
import pandas as pd

from regress.tables.columns import sounds_like_identifier

Role = Literal["measure", "time", "category", "code"]
MOST_LEVELS = 12

_CODE = re.compile(
    r"(^|_)(zip|fips?|ssn|isbn|sku|sic|naics|phone|no|number|ident|identifier)$|(code|num|nr|idno|_?fips?)$"
    r"|(?<!ac|ip|am|al|ov|ol|ap|um|br|am|er|ot)(?<![aeiouk])id\d*$"  # but not acid, lipid, valid, paid or kid
)
_NAMES_THINGS = re.compile(
    r"(student|pupil|subj|subject|patient|person|participant|individual|child|family|household|animal|rat|tree|"
    r"plant|player|customer|store|firm|company|school|class|hospital|clinic|center|centre|site|station|lab|"
    r"district|county|state|country|city|town|village|region|plot|block|batch|lot|cluster|stratum|strata|pair|"
    r"litter|herd|group|grp|item|sample|unit|rep|replicate|race|ethnicity|religion|occupation|industry|type|"
    r"treatment|treat|trt|arm|diet|variety|species|operator|machine|rater|judge|team|study|case)"
)
_TIME = re.compile(r"t|yr|year|quarter|qtr|month|week|day|date|period|wave|trend|time|(day|week)_of_\w+")


def names_things(name: str) -> bool:
    return _NAMES_THINGS.fullmatch(name.lower()) is not None


def role(name: str, values: pd.Series) -> Role:
    """A `code` only names things. A `category` does too, but has few enough values to be a covariate."""
    words = re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)).lower().strip("_")
    numbers = values.dropna().to_numpy(dtype=float)
    distinct = np.unique(numbers)
    if len(distinct) <= 2:
        return "measure"
    steps = np.diff(distinct)
    rising = (np.diff(numbers) >= 0).all()
    # A column that rises down the file may have lost many rows and still count something off.
    even = np.mean(np.isclose(steps, steps.min(), rtol=0.1)) > (0.5 if rising else 0.8)
    if _TIME.fullmatch(words) and even:  # a time to an event, by contrast, is irregular
        return "time"
    if (distinct != np.floor(distinct)).any():
        return "measure"
    if _NAMES_THINGS.fullmatch(words):
        return "category" if len(distinct) <= min(MOST_LEVELS, len(numbers) / 2) else "code"
    # Whatever their name, 1, 2, 3 and so on down the file, singly or in runs, number the rows or groups.
    counts = len(distinct) > MOST_LEVELS and 0 <= distinct[0] <= 3 and even and steps.min() == 1
    # Counts that are sorted by size pile up at one end, whereas numbered groups are of like sizes.
    level = np.unique(numbers, return_counts=True)[1].max() <= 4 * len(numbers) / len(distinct)
    numbered = counts and rising and (level or (steps == 1).all()) and words not in ("x", "age", "dose")
    return "code" if numbered or sounds_like_identifier(name) or _CODE.search(words) else "measure"
