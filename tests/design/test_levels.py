"""The order of a category's levels decides its reference."""

import pandas as pd

import regress
from regress.design.levels import encode_levels

AS_R_SORTS = ["Äpfel", "apple", "Birne", "Maße", "Mast", "Zoo"]  # sort() with ICU's collation


def test_a_file_and_a_frame_order_their_levels_alike(tmp_path):
    frame = pd.DataFrame({"word": AS_R_SORTS[::-1] * 3, "y": range(18)})
    frame.to_csv(path := tmp_path / "words.csv", index=False)
    for words in (frame.word, regress.read_table(path).frame.word):
        assert encode_levels(words)[1] == AS_R_SORTS
