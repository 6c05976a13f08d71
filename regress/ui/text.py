"""Streamlit renders most text as Markdown. These keep the user's text as text."""

import re
from collections.abc import Iterable

from regress.wording import CODE_SPAN, quoted, signed

_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")


def message(sentence: str) -> str:
    """A note or refusal as Markdown: what `wording.quoted` fenced becomes code, and the rest is inert."""
    pieces = CODE_SPAN.split(" ".join(sentence.split()))
    prose, names = pieces[::3], [quoted(name) for name in pieces[2::3]]
    return "".join(
        _PUNCTUATION.sub(r"\\\1", signed(text)) + name for text, name in zip(prose, [*names, ""], strict=True)
    )


def bullets(sentences: list[str]) -> str:
    return "\n".join(f"- {message(sentence)}" for sentence in sentences)


def listing(entries: Iterable[tuple[str, str]]) -> str:
    """Names and their meanings, for a tooltip."""
    return "\n".join(f"- **{name}.** {message(meaning)}" for name, meaning in entries)
