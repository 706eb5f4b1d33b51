"""Installed as a user installs it, away from the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from support import PROJECT, Repo

pytestmark = pytest.mark.interop


def test_an_installed_copy_does_the_main_job(tmp_path):
    """From a wheel, then from a git URL. One environment serves both, since the dependencies take the time."""
    source = Repo(tmp_path / "source").put_project()
    subprocess.run(
        [sys.executable, "-m", "build", "-o", tmp_path, source.path], check=True, capture_output=True
    )
    [wheel] = tmp_path.glob("*.whl")
    assert "memcli/schemas/record.schema.json" in zipfile.ZipFile(wheel).namelist()
    source.git("init", "-q")
    source.commit()
    remote = source.clone("remote", "--bare").path
    shutil.rmtree(source.path)
    programs = tmp_path / "venv" / "bin"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", programs.parent], check=True)
    pip = [sys.executable, "-m", "pip", "--quiet", "--python", programs / "python"]
    environment = os.environ | {"PATH": f"{programs}{os.pathsep}{os.defpath}"}
    for package in (wheel, f"git+{remote.as_uri()}"):
        assert not (programs / "mem").exists()
        subprocess.run([*pip, "install", "--no-compile", package], check=True, capture_output=True)
        demo = subprocess.run(
            ["sh", PROJECT / "examples/demo.sh"],
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            text=True,
        )
        assert "Every file came back with the same bytes." in demo.stdout, demo.stderr
        subprocess.run([programs / "memcli", "conformance"], cwd=tmp_path, check=True, capture_output=True)
        subprocess.run([*pip, "uninstall", "--yes", "memcli"], check=True, capture_output=True)
