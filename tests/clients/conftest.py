import itertools
from pathlib import Path

import pytest
from drivers import DRIVERS
from model import Model


@pytest.fixture
def model():
    routes = [line.split()[0] for line in Path("/proc/net/route").read_text().splitlines()[1:]]
    assert set(routes) <= {"lo"}, "run `make clients`, which lets the clients reach no other machine"
    with Model() as server:
        yield server
        server.shutdown()


@pytest.fixture
def start(model, tmp_path):
    """Gives a client to one more person."""
    people = itertools.count()
    return lambda driver: driver(tmp_path / f"person-{next(people)}", model)


@pytest.fixture(params=DRIVERS, ids=lambda driver: driver.name)
def client(request, start):
    return start(request.param)


@pytest.fixture
def shop(folder):
    """A repo whose check fails until a variable is set."""
    check = 'test -n "$LEDGER_ZONE" || { echo "Error: ledger shard quorum is unreachable (LDG-4417)" >&2; exit 3; }\n'
    folder.put(
        {"AGENTS.md": "# Shop\n\nPrices are kept in cents.\n", "check.sh": check, "src/tax.ts": "//\n"}
    )
    folder.git("init", "-q")
    folder.commit()
    return folder
