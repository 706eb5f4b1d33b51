import subprocess

import pytest
from support import Repo


class Member(Repo):
    """Someone with a home, an address and a repo of their own."""

    def __init__(self, top, name):
        super().__init__(Repo.create(top / name).path)
        self.env = {"MEM_HOME": str(top / f"{name}-home"), "GIT_AUTHOR_EMAIL": f"{name}@example.invalid"}

    def mem(self, *arguments, **options):
        return super().mem(*arguments, env=self.env, **options)

    def sync(self, code=0):
        return self.json("pool", "sync", code=code)[0]

    def join(self, name, role):
        other = Member(self.path.parent, name)
        self.mem("pool", "member", "team", f"{name}@example.invalid", role)
        self.sync()
        other.mem("pool", "add", "team", self.path.parent / "pool.git")
        return other

    def plain_clone(self):
        return Repo(self.path.parent / "pool.git").clone("plain")


@pytest.fixture
def ana(tmp_path):
    subprocess.run(["git", "init", "-q", "--bare", tmp_path / "pool.git"], check=True)
    admin = Member(tmp_path, "ana")
    admin.mem("pool", "create", "team", tmp_path / "pool.git", "--shared")
    return admin
