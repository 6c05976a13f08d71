"""A visitor with no browser. It speaks Streamlit's WebSocket protocol, so that thirty cost little."""

import time
from typing import Any

import httpx
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.Common_pb2 import FileUploaderState
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import connect

PATIENCE_SECONDS = 120


class Visitor:
    def __init__(self, base: str, page: str = "", query: str = "", http: httpx.Client | None = None) -> None:
        """Loads a page as a browser would. A second tab of the same browser shares its `http`."""
        self.base, self.page, self.query = base, page, query
        self.http = http or httpx.Client(follow_redirects=True, trust_env=False, verify=False, timeout=60)
        loaded = self.http.get(f"{base}/{page}?{query}", headers={"Accept": "text/html"}).raise_for_status()
        self.query = loaded.url.query.decode()
        self.http.get(f"{base}/_stcore/health")  # which hands out the cookie that uploads need
        self._connect()

    def reconnect(self) -> None:
        """With the cookies that the browser holds by now."""
        self.close()
        self._connect()

    def _connect(self) -> None:
        cookies = "; ".join(f"{name}={value}" for name, value in self.http.cookies.items())
        connection = connect(
            f"ws{self.base.removeprefix('http')}/_stcore/stream",
            additional_headers={"Cookie": cookies},
            max_size=None,
            compression=None,
            proxy=None,
        )
        self.socket = connection.__enter__()
        self.elements: dict[tuple[int, ...], Any] = {}
        self.states: dict[str, WidgetState] = {}
        self.session_id = ""
        self.run()

    def close(self) -> None:
        self.socket.close()

    def run(self, *triggers: WidgetState) -> float:
        """Asks for the page again, and gives the seconds until all of it has arrived."""
        request = BackMsg()
        request.rerun_script.page_name = self.page
        request.rerun_script.query_string = self.query
        request.rerun_script.context_info.url = f"{self.base}/{self.page}"
        request.rerun_script.widget_states.widgets.extend([*self.states.values(), *triggers])
        self.states.clear()  # the server remembers them
        start = time.perf_counter()
        self.socket.send(request.SerializeToString())
        while True:
            message = self._receive()
            kind = message.WhichOneof("type")
            if kind == "new_session":
                self.session_id, self.elements = message.new_session.initialize.session_id, {}
                self.config = message.new_session.config
            elif kind == "page_info_changed":
                self.query = message.page_info_changed.query_string
            elif kind == "delta" and message.delta.HasField("new_element"):
                self.elements[tuple(message.metadata.delta_path)] = message.delta.new_element
            elif kind == "script_finished" and message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY:
                return time.perf_counter() - start

    def go(self, page: str) -> float:
        self.page, self.query = page, ""
        return self.run()

    def all(self, kind: str) -> list[Any]:
        return [getattr(element, kind) for element in self.elements.values() if element.HasField(kind)]

    def widget(self, kind: str, label: str) -> Any:
        return next(widget for widget in self.all(kind) if widget.label.startswith(label))

    def text(self) -> str:
        return "\n".join(str(element) for element in self.elements.values())

    def type(self, label: str, text: str) -> float:
        return self.run(WidgetState(id=self.widget("text_input", label).id, string_value=text))

    def click(self, label: str) -> float:
        return self.run(WidgetState(id=self.widget("button", label).id, trigger_value=True))

    def upload(self, name: str, content: bytes) -> float:
        request = BackMsg()
        request.file_urls_request.session_id = self.session_id
        request.file_urls_request.file_names.append(name)
        self.socket.send(request.SerializeToString())
        while not (message := self._receive()).HasField("file_urls_response"):
            pass
        urls = message.file_urls_response.file_urls[0]
        headers = {"X-Xsrftoken": self.http.cookies["_streamlit_xsrf"]}
        self.http.put(
            self.base + urls.upload_url, files={"file": (name, content)}, headers=headers
        ).raise_for_status()
        state = FileUploaderState()
        state.uploaded_file_info.add(name=name, size=len(content), file_id=urls.file_id, file_urls=urls)
        return self.run(WidgetState(id=self.all("file_uploader")[0].id, file_uploader_state_value=state))

    def _receive(self) -> ForwardMsg:
        return ForwardMsg.FromString(self.socket.recv(PATIENCE_SECONDS, decode=False))
