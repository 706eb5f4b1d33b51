import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import PROJECT


def test_a_disk_that_really_fills_loses_nothing(tmp_path):
    """Two of the commands. Run filling_disk.py by hand for the others."""
    probe = ["unshare", "-m", "mount", "-t", "tmpfs", "tmpfs", tmp_path]
    try:
        subprocess.run(probe, check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("this user may not mount a file system in a namespace of their own")
    script = Path(__file__).with_name("filling_disk.py")
    done = subprocess.run(
        ["unshare", "-m", sys.executable, script, tmp_path, "blocks", "edit", "archive"],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, [PROJECT / "tests", PROJECT]))},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert all(f"{name} 0 2 " in done.stdout for name in ("edit", "archive"))
