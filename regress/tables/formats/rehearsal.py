"""Loads an xls, xlsb or ods workbook in a process of its own first, with a cap on its memory.

calamine allocates the whole rectangle around a sheet's cells, copies a shared text into each cell, and ends
the process if memory runs out. Only for xlsx can that be foreseen cheaply: see `sheet_facts`.
"""

import io
import subprocess
import sys
import zipfile

from regress.errors import RegressError

ALLOWED_BYTES = 80_000_000  # for any workbook, and more for a larger one:
PER_UNPACKED_BYTE, PER_PACKED_BYTE = 40, 1_000
# Only Linux enforces the cap. Elsewhere the process is the only one that a failure can end.
PROGRAM = """
import io, sys
from python_calamine import CalamineWorkbook
file = io.BytesIO(sys.stdin.buffer.read())
if sys.platform == "linux":
    import resource
    cap = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize() + int(sys.argv[1])
    if not 0 <= resource.getrlimit(resource.RLIMIT_AS)[0] < cap:
        resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
book = CalamineWorkbook.from_filelike(file)
for title in book.sheet_names:
    try:
        book.get_sheet_by_name(title)
    except Exception:
        pass
"""


def rehearse(raw: bytes) -> None:
    unpacked = len(raw)
    if raw.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(raw))
        if "xl/workbook.xml" in archive.namelist():
            return
        unpacked = sum(entry.file_size for entry in archive.infolist())
    allowed = ALLOWED_BYTES + min(PER_UNPACKED_BYTE * unpacked, PER_PACKED_BYTE * len(raw))
    ended = subprocess.run(
        [sys.executable, "-P", "-c", PROGRAM, str(allowed)], input=raw, capture_output=True
    )
    if ended.returncode not in (0, 1):  # 1 is an ordinary error, which the real reading will explain
        raise RegressError(
            "This workbook would take far more memory than its size suggests: a cell lies very far from the "
            "table, or a long text is repeated in many cells. Copy the table to a new workbook."
        )
