"""Rows that sum up the others are known by their arithmetic, and rows of data are never taken for them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regress.tables import read_table


def measurements(rows, seed=0, columns=3):
    values = np.random.default_rng(seed).normal(50, 12, (rows, columns)).round(1)
    return pd.DataFrame(values, [f"r{i}" for i in range(rows)], [f"v{i}" for i in range(columns)])


def read(*parts, **options):
    return read_table(pd.concat(parts).to_csv(index_label="name").encode(), **options)


def block(frame, *statistics):
    return frame.agg(list(statistics)).round(2).rename(lambda name: name[::-1])  # labels in no language


@settings(max_examples=40)
@given(
    st.integers(8, 60),
    st.integers(0, 99),
    st.sampled_from(["sum", "mean", "std"]),
    st.lists(st.sampled_from(["count", "min", "max", "median", "var", "sem"]), unique=True, max_size=4),
    st.booleans(),
)
def test_a_block_of_statistics_is_left_out_and_nothing_else(rows, seed, anchor, others, anchor_first):
    frame = measurements(rows, seed)
    assert len(read(frame).frame) == rows
    table = read(frame, block(frame, *([anchor, *others] if anchor_first else [*others, anchor])))
    assert table.frame.iloc[:, 1:].to_numpy().tolist() == frame.to_numpy().tolist()


@pytest.mark.parametrize("rows", [12, 5000])
@pytest.mark.parametrize("statistics", [("sum",), ("mean",), ("min", "max"), ("mean", "std")])
def test_at_either_end_of_a_short_or_long_table(rows, statistics):
    frame = measurements(rows)
    assert len(read(frame, block(frame, *statistics)).frame) == rows
    assert len(read(block(frame, *statistics), frame).frame) == rows
    assert len(read(frame, block(frame, *statistics), summary_rows="keep").frame) == rows + len(statistics)


@pytest.mark.parametrize(("statistic", "above"), [("sum", False), ("sum", True), ("mean", False)])
@pytest.mark.parametrize("groups", [3, 500])
def test_subtotals(statistic, above, groups):
    parts = [measurements(4 + seed % 3, seed) for seed in range(groups)]
    pairs = [(part, block(part, statistic).round(1))[:: -1 if above else 1] for part in parts]
    table = read(*(piece for pair in pairs for piece in pair), block(pd.concat(parts), statistic))
    assert len(table.frame) == sum(map(len, parts))


@pytest.mark.parametrize(
    ("text", "is_doubted"),
    [
        ("x,y\n3,0\n0,2.5\n7,9.1\n4,6.3\n9,11.2\n5,4.4\n0,0\n", True),  # the minimum
        ("t,p,y\n150,10,61.2\n200,10,74.9\n150,30,66.3\n200,30,83.1\n175,20,72.8\n", False),  # a centre point
        ("t,p,y\n150,10,60\n200,10,70\n150,30,80\n200,30,90\n175,20,75\n", True),  # with a linear response
        ("n,y\n" + "".join(f"{i % 4 * 0.125},{60 + i * 37 % 41}\n" for i in range(24)), False),  # 1 + 2 = 3
        ("a,b,c,d\n" + "".join(f"{i},{i},{i},{i}\n" for i in (10, 50, *range(11, 50))), False),  # copies
        ("dose,y\n" + "".join(f"{0.125 * 2 ** (i // 4)},{60 + i * 37 % 41}\n" for i in range(24)), False),
        ("g,y\n1,55\n1,53\n1,54\n2,92\n2,100\n2,96\n3,49\n3,51\n3,50\n", False),  # replicates
    ],
)
def test_a_match_that_chance_explains_is_kept(text, is_doubted):
    table = read_table(text.encode())
    assert (len(table.frame), bool(table.doubts)) == (text.count("\n") - 1, is_doubted)
    assert len(read_table(text.encode(), summary_rows="drop").frame) == len(table.frame) - is_doubted


def test_an_unknown_statistic_among_known_ones_is_doubted():
    frame = measurements(20)
    table = read(frame, block(frame, "mean", "std", "skew"))
    assert (len(table.frame), len(table.doubts)) == (21, 1)
    assert "weks" in table.doubts[0]


def test_labelled_summaries_that_have_gone_stale_are_doubted():
    frame = measurements(20)
    stale = block(measurements(20, seed=1), "mean", "std").set_axis(["Average", "Spread"])
    table = read(frame, stale)
    assert (len(table.frame), "Average" in table.doubts[0], "Spread" in table.doubts[1]) == (21, True, True)


def test_repeated_rows_of_zeros_are_no_block_of_summaries():
    rows = ["0.00,0"] * 4 + ["0.00,1", "0.01,1"] + ["0.00,0"] * 6 + ["0.01,2", "0.10,9"]
    assert len(read_table("\n".join(["yield,plot size", *rows]).encode()).frame) == 14


@pytest.mark.parametrize("last", [["0.01,1", "0.01,2"], ["0.00,1", "0.02,2"]])
def test_a_match_of_one_digit_leaves_no_row_out(last):
    rows = ["yield,plot size", "0.00,0", "0.02,3", *["0.00,0"] * 10, *last]
    assert len(read_table("\n".join(rows).encode()).frame) == 14
