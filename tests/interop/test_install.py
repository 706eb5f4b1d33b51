"""Installed as a user installs it, away from the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from support import PROJECT, Repo

pytestmark = pytest.mark.interop


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_does_the_main_job(tmp_path, route):
    source = Repo(tmp_path / "source").put_project()
    if route == "wheel":
        subprocess.run(
            [sys.executable, "-m", "build", "-o", tmp_path, source.path], check=True, capture_output=True
        )
        [package] = tmp_path.glob("*.whl")
        assert "memcli/schemas/record.schema.json" in zipfile.ZipFile(package).namelist()
    else:
        source.git("init", "-q")
        source.commit()
        package = f"git+{source.path.as_uri()}"
    programs = tmp_path / "venv" / "bin"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", programs.parent], check=True)
    pip = [sys.executable, "-m", "pip", "--python", programs / "python", "install", "--quiet", "--no-compile"]
    subprocess.run([*pip, package], check=True, capture_output=True)
    shutil.rmtree(source.path)
    environment = os.environ | {"PATH": f"{programs}{os.pathsep}{os.defpath}"}
    demo = subprocess.run(
        ["sh", PROJECT / "examples/demo.sh"], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert "Every file came back with the same bytes." in demo.stdout, demo.stderr
    subprocess.run([programs / "memcli", "conformance"], cwd=tmp_path, check=True, capture_output=True)
