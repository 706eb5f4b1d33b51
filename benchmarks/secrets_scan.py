"""Findings in real agent files and lessons, and the scanner's speed.

Usage: secrets_scan.py CORPUS LESSONS, a folder and a file with a JSON object a line that has a `body`.
"""

import json
import sys
import time
from pathlib import Path

from memcli.record.encoding import decode
from memcli.record.secrets.scan import find, with_lines

SCANS = 100_000


def main(corpus: Path, lessons: Path) -> None:
    files = [file for file in corpus.glob("[!_]*/**/*") if file.is_file() and not file.is_symlink()]
    for file in files:
        text = decode(file.read_bytes())[0]
        for line, finding in with_lines(text, find(text)):
            print(f"{file}:{line}: {finding.kind}")
    print(f"{len(files)} files, {sum(file.stat().st_size for file in files):,} bytes")
    bodies = [json.loads(line)["body"] for line in lessons.read_text().splitlines()]
    print(f"{sum(len(find(body)) for body in bodies)} findings in {len(bodies)} lessons")
    start = time.process_time()
    for at in range(SCANS):
        find(bodies[at % len(bodies)])
    print(f"{SCANS:,} lessons in {time.process_time() - start:.1f} s")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
