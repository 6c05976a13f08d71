"""A student's screen: the ballot for what the teacher shared, and the answer once the teacher reveals it."""

from collections import Counter

import streamlit as st

from regress.server import stores
from regress.store.votes import Room
from regress.ui import identity, keeping, session
from regress.ui.classroom import modes, shown, tally
from regress.ui.classroom.polls import Poll
from regress.ui.labs.frame import LOOK
from regress.ui.text import message
from regress.ui.widgets import bound, refusals_shown

REFRESH_SECONDS = 3


def show() -> None:
    st.html(LOOK)
    room = stores.rooms().by_key(modes.room_key())
    if room is None:
        st.info("This class has ended. To join another, scan its QR code or type its address.")
        return
    with st.container(key="ballot"):
        if poll := shown.in_room(room).poll:
            _ballot(room, poll)
        elif st.session_state.get("opened-from-room") != room.subject:
            _open(room)
        else:
            st.markdown("There is nothing to vote on just now. This page changes when there is.")
            if st.button("Open what the teacher shared", type="primary"):
                _open(room)
    st.fragment(_follow, run_every=REFRESH_SECONDS)(room)


def _ballot(room: Room, poll: Poll) -> None:
    voter, votes = identity.voter(room.key), stores.rooms().votes(room)
    picks, mine = st.session_state.setdefault("ballot-picks", {}), votes.get(voter or "")
    is_open = mine is None and not room.revealed

    def choose(choice: str | None) -> None:
        picks[room.subject] = choice

    def cast() -> None:
        if voter and picks.get(room.subject) in poll.choices:
            stores.rooms().vote(room, voter, picks[room.subject])

    st.subheader(poll.question, anchor=False)
    with st.container(gap="small"):
        if room.revealed:
            _result(room, poll, mine, Counter(votes.values()))
        elif mine is not None:
            st.success(f"Your vote is in: {poll.choices[mine]}. Wait here for the answer.")
        elif voter is None:
            st.warning("To vote, allow cookies for this site and reload.")
        else:
            bound(
                st.pills,
                "Your guess. You have one vote, and it is anonymous.",
                key=f"choice-{room.subject}",
                value=picks.get(room.subject),
                change=choose,
                options=list(poll.choices),
                format_func=poll.choices.__getitem__,
            )
    pick = picks.get(room.subject) if is_open else mine
    poll.draw(pick, room.revealed, choose)
    if is_open and voter:
        label = "Vote" if pick is None else f"Vote: {poll.choices[pick]}"
        with st.bottom:
            st.button(
                label,
                key=f"vote-{room.subject}",
                type="primary",
                width="stretch",
                disabled=not pick,
                on_click=cast,
            )


def _result(room: Room, poll: Poll, mine: str | None, votes: Counter[str]) -> None:
    is_right = mine in poll.right()
    own = "" if mine is None else "**Right.** " if is_right else f"**You voted: {poll.choices[mine]}.** "
    (st.success if is_right else st.info)(own + message(poll.answer(votes)))
    tally.bars(poll, votes, revealed=True)
    if shown.in_room(room).analysis and st.button("Explore it yourself", icon=":material/arrow_forward:"):
        _open(room, "diagnostics")


def _open(room: Room, page: str | None = None) -> None:
    """On a copy of the student's own. Without `page`, where and as the teacher had it."""
    shared = shown.in_room(room)
    if shared.analysis is not None:
        session.adopt(keeping.note_origin(shared.analysis, room.link) if room.link else shared.analysis)
    st.session_state["opened-from-room"] = room.subject
    st.switch_page(f"pages/{page or shared.page}.py", query_params={} if page else shared.query)


def _follow(seen: Room) -> None:
    with refusals_shown():
        room = stores.rooms().by_key(seen.key)
        if room is None or (room.subject, room.revealed) != (seen.subject, seen.revealed):
            st.rerun()
