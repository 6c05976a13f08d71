"""Sets Regress up in .venv, with nothing but Python, and starts it.

python3 run.py [ARGUMENTS]        opens the dashboard; the arguments are those of `regress`
python3 run.py test [ARGUMENTS]   runs the tests; the arguments are those of `pytest`
"""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")


def main(arguments: "list[str]") -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 (an older Python may run this file)
        sys.exit("Regress needs Python 3.11 or later. Get it from python.org.")
    if arguments[:1] == ["test"]:
        install(".[dev]")
        install_chromium()
        os.chdir(ROOT)
        hand_over(
            [PYTHON, "-m", "pytest", "-n", "auto", "--maxprocesses=4", "--dist=loadfile", *arguments[1:]]
        )
    else:
        install(".")
        hand_over([PROGRAMS / "regress", *arguments])


def install(target: str) -> None:
    """Does nothing when the same requirements were installed here before."""
    sources = [
        (ROOT / name).read_bytes() for name in ("pyproject.toml", "requirements.txt", "requirements-dev.txt")
    ]
    stamp = VENV / (
        "installed-" + hashlib.sha256(repr((str(ROOT), target, sources)).encode()).hexdigest()[:16]
    )
    if stamp.exists() and PYTHON.exists():
        return
    print("Setting up Regress in .venv. The first time takes a few minutes.", file=sys.stderr)
    usable = PYTHON.exists() and succeeds(PYTHON, "-c", "import pip")
    if not usable and not succeeds(sys.executable, "-m", "venv", "--clear", VENV):
        sys.exit("Could not make .venv. On Debian or Ubuntu, first run: sudo apt install python3-venv")
    # An older wheel is better than a newer release that needs a compiler, as cryptography does on Intel Macs.
    options = ("--quiet", "--disable-pip-version-check", "--prefer-binary")
    if not succeeds(PYTHON, "-m", "pip", "install", *options, "-e", target):
        sys.exit("Could not install the packages. Check the network, then run this again.")
    succeeds(PYTHON, "-m", "compileall", "-q", "regress")  # pip does not compile an editable install
    for earlier in VENV.glob("installed-*"):
        if earlier.read_text() == target:
            earlier.unlink()
    stamp.write_text(target)


def install_chromium() -> None:
    """The browser tests take the system's Chromium where there is one, and otherwise Playwright's."""
    if shutil.which("chromium"):
        return
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    can_use_apt = is_root and sys.platform == "linux" and platform.freedesktop_os_release()["ID"] == "debian"
    if (
        can_use_apt
        and succeeds("apt-get", "update", "-qq")
        and succeeds("apt-get", "install", "-qq", "chromium")
    ):
        return
    if not succeeds(PYTHON, "-m", "playwright", "install", *(["--with-deps"] if is_root else []), "chromium"):
        sys.exit("Could not get a browser for the tests. Install Chromium, then run this again.")


def succeeds(*command: object) -> bool:
    """Its output goes to standard error, which leaves standard output to `regress fit --json`."""
    return subprocess.run([str(word) for word in command], cwd=ROOT, stdout=sys.stderr).returncode == 0


def hand_over(command: "list[object]") -> None:
    words = [str(word) for word in command]
    if os.name == "posix":
        os.execv(words[0], words)  # replaces this process, so that signals reach the server
    try:
        sys.exit(subprocess.call(words))
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main(sys.argv[1:])
