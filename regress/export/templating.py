"""The templates of the report and the scripts."""

from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup, escape

from regress import wording


def render(template: str, **values: Any) -> str:
    return _environment().get_template(f"{template}.jinja").render(values)


def prose(sentence: str) -> Markup:
    """A note as HTML: what `wording.quoted` fenced becomes code, and all of it is escaped."""
    pieces = wording.CODE_SPAN.split(sentence)
    names = [Markup("<code>{}</code>").format(name.strip()) for name in pieces[2::3]]
    return Markup().join(
        escape(wording.signed(text)) + name for text, name in zip(pieces[::3], [*names, ""], strict=True)
    )


@cache
def _environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=jinja2.select_autoescape(["html.jinja"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
