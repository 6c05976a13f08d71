"""The presenter's panel: what is shared with the class, how to join, and the tally."""

from urllib.parse import urlsplit

import segno
import streamlit as st

from regress import wording
from regress.server import address, stores
from regress.store.votes import Room
from regress.ui import identity, session
from regress.ui.classroom import modes, shown, tally
from regress.ui.classroom.shown import Shown
from regress.ui.share.links import base_address
from regress.ui.text import message
from regress.ui.widgets import pick, refusals_shown
from regress.wording import quoted

REFRESH_SECONDS = 2
ONLY_HERE = (
    "This Regress listens on this computer only, so phones cannot reach it. To open it to the room, stop it "
    "and start it with\n\n`regress --host 0.0.0.0`\n\nThen open the link that it prints. The phones must be "
    "on the same network."
)


def panel() -> None:
    owners = identity.owners()
    room = stores.rooms().by_owner(owners[0]) if owners and address.is_shared() else None
    st.session_state[modes.HOSTING] = room is not None
    here = shown.on_screen()
    inviting = _is_inviting(here.subject if here else "nothing")
    if room is None and not inviting:
        return
    with st.sidebar, st.container(key="room", gap="xsmall"), refusals_shown():
        if inviting:
            room = _invite(here, room) or room
        if room is not None:
            st.session_state[modes.HOSTING] = True
            _host(room, here)


def stop() -> None:
    st.session_state[modes.HOSTING] = False
    st.session_state.pop("in-room", None)
    _cancel()
    stores.rooms().close(identity.owners()[0])


def _is_inviting(subject: str) -> bool:
    """An invitation that waits for confirmation lapses when the screen changes, or it would share that."""
    if st.session_state.get(modes.INVITING) not in (True, subject):
        _cancel()
        return False
    st.session_state[modes.INVITING] = subject
    return True


def _invite(here: Shown | None, room: Room | None) -> Room | None:
    """Shares what is on screen, or else says what stands in the way."""
    if not address.is_shared():
        st.markdown(ONLY_HERE)
    elif not identity.owners():
        st.markdown("Allow cookies for this site and reload: one is needed to know the class as yours.")
    elif here is None:
        st.markdown("There is nothing to share here. Open a lab or fit a model, and invite the class then.")
    elif room is not None and room.subject == here.subject:
        _cancel()
        return None
    elif _is_confirmed(here):
        _cancel()
        return stores.rooms().share(identity.owners()[0], here.subject, here.page, here.query, here.analysis)
    st.button("Cancel", key="cancel-invitation", on_click=_cancel)
    return None


def _is_confirmed(here: Shown) -> bool:
    """The button's key names what it confirms, so that a late click cannot share something else."""
    if here.analysis is None or here.analysis.example:
        return True
    table, place = here.analysis.table, st.empty()
    size = f"{wording.count(len(table.frame), 'row')} and {wording.count(table.frame.shape[1], 'column')}"
    with place.container():
        st.warning(
            f"**This shares your data:** all {size} of {message(quoted(table.name))}. Anyone who sees or "
            "guesses the code can download them while you present."
        )
        confirmed = st.button("Share the data", key=f"confirm-{here.subject}", type="primary")
    if confirmed:
        place.empty()
    return confirmed


def _cancel() -> None:
    st.session_state.pop(modes.INVITING, None)


def _host(room: Room, here: Shown | None) -> None:
    is_on_screen = here is not None and here.subject == room.subject
    if here and is_on_screen and here.revealed and not room.revealed:
        stores.rooms().reveal(room)
    if not is_on_screen and not st.session_state.get(modes.INVITING):
        st.caption("The class still has what you shared earlier.")
        if here is not None:
            inviting = {modes.INVITING: True}
            st.button("Share this instead", type="primary", on_click=st.session_state.update, args=[inviting])
    base = _base()
    with st.container(key="joining", gap="xxsmall"):
        _how_to_join(room, base)
    st.fragment(_follow, run_every=REFRESH_SECONDS)(room.key)
    with st.container(horizontal=True):
        if st.button("Enlarge", type="tertiary", icon=":material/zoom_out_map:"):
            st.dialog("Join the class", width="medium")(_how_to_join)(room, base)
        if not is_on_screen and not room.revealed and shown.in_room(room).poll:
            st.button(
                "Reveal", key="reveal-earlier", type="tertiary", on_click=stores.rooms().reveal, args=[room]
            )
        st.button("Stop", key="stop-sharing", type="tertiary", icon=":material/close:", on_click=stop)
    if len(choices := _bases()) > 1:
        with st.popover("Phones cannot connect?", type="tertiary"):
            st.markdown("They must be on this computer's network. It may be known there by another address:")
            pick(
                st.radio,
                "Address",
                choices,
                key="room-address",
                format_func=lambda url: urlsplit(url).hostname,
            )


def _bases() -> list[str]:
    """Phones can seldom look up a laptop's name, so its numeric addresses come first."""
    usual = base_address()
    return [*address.numeric_urls(), usual] if usual == address.url(for_others=True) else [usual]


def _base() -> str:
    chosen, choices = session.visit().picks.get("room-address"), _bases()
    return chosen if chosen in choices else choices[0]


def _how_to_join(room: Room, base: str) -> None:
    """The QR code holds the room's key, so that scanning works even while typed codes are refused."""
    code = segno.make_qr(f"{base}/class?room={room.key}").svg_data_uri(light="white", omitsize=True)
    st.html(
        f'<div class="joining"><img src="{code}" alt="QR code that joins the class">'
        f"<p>{base.removeprefix('http://')}/join/<b>{room.code}</b></p></div>"
    )


def _follow(key: str) -> None:
    """Runs on the presenter's timer, so the room closes by itself once their page is gone."""
    with refusals_shown():
        if (room := stores.rooms().by_key(key)) is None:
            st.rerun()
        stores.rooms().keep_open(room)
        if poll := shown.in_room(room).poll:
            votes = stores.rooms().tally(room)
            tally.bars(poll, votes, room.revealed)
            if room.revealed:
                st.container(key="room-answer").markdown(message(poll.answer(votes)))
