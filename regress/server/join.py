"""The short address, /join/CODE, which leads a student to the room of that code."""

import html

from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, RedirectResponse, Response

from regress.errors import RegressError
from regress.server import address, stores, warm_up

PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Join a class · Regress</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<body style="font: 18px/1.5 system-ui; max-width: 30em; margin: 15vh auto; padding: 0 1em">
<h1>Join a class</h1><p>{words}</p>
<form action="{base}/join"><label>Code <input name="code" size="8" required autocomplete="off"
autocapitalize="characters" spellcheck="false" style="font: inherit"></label>
<button style="font: inherit">Join</button></form>"""
ENDED = "This class has ended. If your teacher shows a new code, enter it here."
UNKNOWN = "No class has that code just now. Check it against your teacher's screen."


def is_asked(connection: HTTPConnection) -> bool:
    return f"{connection.scope['path']}/".lower().startswith(f"{address.base_path()}/join/".lower())


def answer(connection: HTTPConnection) -> Response:
    in_path = connection.scope["path"][len(f"{address.base_path()}/join/") :]
    if not (code := connection.query_params.get("code") or in_path):
        return form("Enter the code on your teacher's screen.", 200)
    warm_up.wait()  # the store imports pandas, which may still be loading
    try:
        room = stores.rooms().by_code(code)
    except RegressError as error:
        return form(str(error), 429)
    if room is None:
        return form(UNKNOWN, 404)
    return RedirectResponse(
        f"{address.base_path()}/class?room={room.key}", 303, {"Cache-Control": "no-store"}
    )


def form(words: str, status: int) -> Response:
    page = PAGE.format(words=html.escape(words), base=html.escape(address.base_path()))
    return HTMLResponse(page, status, {"Cache-Control": "no-store"})
