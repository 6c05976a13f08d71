from dataclasses import replace

import pytest

from regress.design.spec import Spec
from regress.errors import RegressError
from regress.store.query import from_query, to_query
from regress.store.specs import current_version
from tests.store.samples import awkward, noise

EXAMPLE = replace(noise(1), example="noise")


def test_every_choice_survives_the_address():
    analysis = replace(EXAMPLE, spec=awkward().spec, pinned=awkward().pinned)
    assert from_query(to_query(analysis), EXAMPLE) == analysis


def test_defaults_stay_out_of_the_address():
    analysis = replace(EXAMPLE, spec=Spec("x ~ y", scaling="center"))
    assert to_query(analysis) == {
        "example": "noise",
        "spec": f'{{"version":{current_version()},"formula":"x ~ y","scaling":"center"}}',
    }


def test_an_address_with_no_spec_gives_the_opening_model():
    assert from_query({"example": "noise"}, EXAMPLE) == EXAMPLE


@pytest.mark.parametrize(
    "spec",
    [
        '{"formula":"x ~',
        '{"scaling":"huge"}',
        '{"confidence":7}',
        "[]",
        "",
        '{"version":0}',
        '{"version":"1"}',
    ],
)
def test_a_broken_address_is_refused(spec):
    with pytest.raises(RegressError):
        from_query({"spec": spec}, EXAMPLE)
