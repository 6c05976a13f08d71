import subprocess
import sys

PROGRAM = """
import logging, warnings
from regress.server.logs import withhold_messages

withhold_messages()
cell = "salary of " + "Smith"
try:
    try:
        float(cell)
    except ValueError as error:
        raise KeyError(cell) from error
except KeyError as error:
    logging.getLogger("streamlit").error("Uncaught", exc_info=error)
    logging.getLogger("streamlit").error("Failed: %s", error)
    logging.getLogger("streamlit").error(error)
warnings.warn(cell)
"""


def test_a_log_names_the_error_and_its_place_but_not_the_cell():
    log = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, check=True).stderr
    assert "Smith" not in log
    assert log.count("KeyError (text withheld)") == 3 and "line 11" in log and "UserWarning" in log
