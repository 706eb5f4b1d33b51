"""Many processes that write at once. Each runs its commands in turn, so little time goes on starting Python."""

import json
import subprocess
import sys

from support import Repo


def run_side_by_side(repo, commands_of_each):
    command = [sys.executable, __file__, repo.path]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    processes = [subprocess.Popen([*command, json.dumps(commands)], **pipes) for commands in commands_of_each]
    for process in processes:
        process.stdout.readline()
    for process in processes:  # all are ready, and start together
        process.stdin.write("go\n")
        process.stdin.flush()
    said = [process.communicate()[0] for process in processes]
    assert not any(process.returncode for process in processes), said


if __name__ == "__main__":
    input("ready\n")
    for arguments in json.loads(sys.argv[2]):
        Repo(sys.argv[1]).mem(*arguments)
