"""Many rows to predict: an upload, or the table's own rows that lack a response."""

from dataclasses import replace

import streamlit as st

from regress import wording
from regress.analysis import Analysis
from regress.design.derived import source_columns
from regress.design.new_rows import asked_columns, read_new_rows, weight_columns
from regress.design.steps.replay import steps_behind
from regress.errors import RegressError
from regress.inference.fit import Fit
from regress.inference.predicting.predict import lacking_response
from regress.limits import limit
from regress.server.internals import drop_uploads
from regress.server.jobs import queued
from regress.tables import Decision, Table, read_table
from regress.ui import session
from regress.ui.predict import checking, results
from regress.ui.text import bullets, message
from regress.ui.widgets import bound, working
from regress.wording import quoted

MOST_DOUBTS = 4
WHICH_TABLE = ("member", "sheet")  # the options that choose among the tables in one file


def without_response(analysis: Analysis, fit: Fit) -> None:
    rows = lacking_response(fit.design)
    if len(rows):
        results.show(fit, rows, analysis.table)
    else:
        response = wording.names(
            source_columns(fit.design.formula.response_columns, fit.design.table.columns)
        )
        st.info(message(f"Every row has {response}. Any row in which it was blank would be predicted here."))


def uploaded(analysis: Analysis, fit: Fit) -> None:
    state = st.session_state
    if state.get("new-rows-for") != analysis.table.digest:
        state.update({"new-rows-for": analysis.table.digest, "new-rows": None})
    key = f"new-rows-{state.setdefault('new-rows-uploads', 0)}"
    needed = steps_behind(fit.design, asked_columns(fit.design) + weight_columns(fit.design))[1]
    st.file_uploader(
        message(f"A table that has {wording.names(needed, 12)}" if needed else "A table of new rows"),
        key=key,
        on_change=_read_upload,
        args=(key, analysis.table),
        max_upload_size=max(1, -(-limit("REGRESS_MAX_FILE_BYTES") // 1_000_000)),
    )
    if (table := state["new-rows"]) is None:
        st.caption(
            "It is read like your data, with the same types and missing codes. Filters do not apply. If it "
            "has the response too, the predictions are checked against it."
        )
        return
    to_check = [
        decision for decision in table.decisions if decision.doubtful or decision.option in WHICH_TABLE
    ]
    # A doubt about a column that the model does not use changes no prediction, so it is shown below them.
    before = [doubt for doubt in to_check if doubt.column is None or doubt.column in needed][:MOST_DOUBTS]
    after = [doubt for doubt in to_check if doubt not in before][: MOST_DOUBTS - len(before)]
    st.caption(message(f"From {quoted(table.name)}."))
    for position, decision in enumerate(before):
        _doubt(table, decision, position)
    checking.show(fit, table)
    results.show(fit, table.frame, table)
    for position, decision in enumerate(after, len(before)):
        _doubt(table, decision, position)
    if notes := [decision.note for decision in table.decisions if decision not in before + after]:
        st.expander(f"How the file was read: {wording.count(len(notes), 'note')}").markdown(bullets(notes))


def _read_upload(key: str, like: Table) -> None:
    if (file := st.session_state.get(key)) is None:
        return
    try:
        with working("Reading the file"), queued(file.size // 8):
            st.session_state["new-rows"] = read_new_rows(file.getvalue(), like, file.name)
        session.dismiss()
    except RegressError as error:
        session.refuse(RegressError(f"Cannot read {quoted(file.name)}. {error}"))
    st.session_state["new-rows-uploads"] += 1  # a new key empties the uploader
    drop_uploads()


def _doubt(table: Table, decision: Decision, position: int) -> None:
    def read_again(choice: str) -> None:
        if table.source is None or decision.option is None:
            return
        options = table.options.choosing(decision.option, choice, decision.column)
        if decision.option in WHICH_TABLE:  # keep the options that were taken over from the fitted table
            options = replace(table.options, member=options.member, sheet=options.sheet)
        try:
            st.session_state["new-rows"] = read_table(table.source, name=table.name, options=options)
        except RegressError as error:
            session.refuse(RegressError(f"Cannot read {quoted(table.name)} that way. {error}"))

    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.markdown(
            (":orange-badge[Check] " if decision.doubtful else "") + message(decision.note), width="stretch"
        )
        if words := dict(decision.choices):
            bound(
                st.selectbox,
                "Read as",
                key=f"new-rows-choice-{position}",
                value=decision.chosen,
                change=read_again,
                options=list(words),
                format_func=words.__getitem__,
                label_visibility="collapsed",
                width=240,
            )
