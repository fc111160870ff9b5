"""Makes clients/.venv, with the Python client and its tools, unless that is up to date."""

import fcntl
import subprocess
import venv
from pathlib import Path

CLIENTS = Path(__file__).resolve().parent
VENV = CLIENTS / ".venv"
STAMP = VENV / "installed"

with (CLIENTS / "python/pyproject.toml").open() as project:
    # Test files run side by side, and each asks for it.
    fcntl.flock(project, fcntl.LOCK_EX)
    wanted = f"{CLIENTS}\n{project.read()}"
    if not STAMP.exists() or STAMP.read_text() != wanted:
        venv.create(VENV, clear=True, with_pip=True)
        pip = [str(VENV / "bin/python"), "-m", "pip"]
        subprocess.run([*pip, "install", "--quiet", "--editable", f"{CLIENTS}/python[dev]"], check=True)
        STAMP.write_text(wanted)
