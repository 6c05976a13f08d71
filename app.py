"""The dashboard's entry point: navigation only. Start it with `regress` or `streamlit run app.py`."""

import streamlit as st

from regress.server import warm_up
from regress.server.application import app_options
from regress.server.turns import taking_turn

PAGES = ("data", "model", "diagnostics", "robustness", "compare", "predict", "learn", "share")
UNLISTED = ("lineup", "class")  # reached by a link
MODULES = warm_up.Modules(
    first_page=("regress.ui.shell", "regress.ui.data"),
    other_pages=("regress.ui",),
    later=("pandas.io.formats.style", "regress.inference.crosscheck"),
)


def main() -> None:
    warm_up.wait()
    # Imported here so that the server can answer while pandas is still loading.
    from regress.ui.shell import surrounding

    # An emoji, because Streamlit would fetch a Material favicon from Google.
    st.set_page_config(page_icon="📈", layout="wide")
    pages = [st.Page(f"pages/{name}.py", title=name.title(), default=name == "data") for name in PAGES]
    pages += [st.Page(f"pages/{name}.py", title=name.title(), visibility="hidden") for name in UNLISTED]
    page = st.navigation(pages, position="top")
    st.set_page_config(page_title=f"{page.title} · Regress")
    if page.title != "Data":
        warm_up.load_other_pages(MODULES)
    with taking_turn(), surrounding(page.url_path):
        page.run()
    warm_up.first_page_drawn.set()


app = st.App(main, **app_options(MODULES))

if __name__ == "__main__":
    main() if st.runtime.exists() else app.run()
