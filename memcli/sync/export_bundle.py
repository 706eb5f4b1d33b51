"""Records as a bundle, and whether it may be written at a destination."""

from collections.abc import Iterable
from pathlib import Path

from memcli.errors import BadInput, Problem, notice
from memcli.formats.bundles import archive, registry
from memcli.formats.bundles.model import GENERATOR, MANIFEST, load_object
from memcli.formats.compose import Output
from memcli.record.model import Address, Record
from memcli.sync import destination


def as_bundle(format_name: str, records: Iterable[Record], tombstones: set[str]) -> Output:
    format_ = registry.BUNDLES[format_name]
    unique = {record.id: record for record in records}
    files = format_.write([unique[id_] for id_ in sorted(unique)], sorted(tombstones))
    output = Output({format_.archive_name: archive.zipped(files)} if format_.archive_name else files)
    if tombstones and not format_.has_tombstones:
        output.losses.append(notice("", f"{format_name} has no tombstones, so it does not tell of erasures"))
    return output


def objections(out: Path, format_name: str, output: Output) -> list[Problem]:
    if found := destination.objections(out, output, None):
        return found
    place = out / registry.BUNDLES[format_name].archive_name
    if not place.exists() or (place.is_dir() and not any(place.iterdir())):
        return []
    if _is_earlier_export(place, format_name, output):
        return []
    return [Problem(str(place), f"this is not an unchanged {format_name} export; name another --out")]


def _is_earlier_export(place: Path, format_name: str, output: Output) -> bool:
    try:
        files = registry.files_at(place)
        contents = registry.read(files, format_name, Address("repo", ""))[1]
    except BadInput:
        return False
    has_our_files = not place.is_dir() or files.keys() == output.files.keys()
    is_ours = GENERATOR in load_object(files[MANIFEST]).values()
    return is_ours and has_our_files and contents.is_untouched and not contents.problems
