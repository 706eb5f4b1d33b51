"""The bundle formats, and reading a bundle as whichever it is."""

from itertools import islice
from pathlib import Path

from memcli.disk.files import inside, read_bytes
from memcli.errors import BadInput
from memcli.formats.bundles import archive, cogx, omp, portable_memory
from memcli.formats.bundles.model import MANIFEST, BundleFormat, Contents, Files, load_object
from memcli.record.model import Address, Json
from memcli.record.names import id_as_name

BUNDLES = {module.FORMAT.name: module.FORMAT for module in (portable_memory, cogx, omp)}


def _unwrapped(path: Path) -> Path:
    """A folder that holds nothing but an exported archive stands for that archive."""
    files = list(islice(path.iterdir(), 2)) if path.is_dir() else []
    is_wrapper = len(files) == 1 and files[0].name in (one.archive_name for one in BUNDLES.values())
    return files[0] if is_wrapper and not files[0].is_symlink() else path


def is_bundle(path: Path) -> bool:
    path = _unwrapped(path)
    if path.is_file():
        return path.name.lower().endswith((".zip", ".tar", ".tar.gz", ".tgz"))
    # These still tell a bundle whose manifest is damaged, which must not be read as loose files.
    if (path / MANIFEST).exists() and (
        path.suffix in (".mem", ".cogx") or (path / "items/episode.jsonl").exists()
    ):
        return True
    try:
        return _claimant(load_object(read_bytes(inside(path, MANIFEST)))) is not None
    except BadInput:
        is_candidate = (path / MANIFEST).is_file() and not (path / ".git").exists()
        return is_candidate and any(any(path.glob(items)) for items in ("memories/*.json", "memories.jsonl"))


def files_at(path: Path) -> Files:
    path = _unwrapped(path)
    return archive.read_folder(path) if path.is_dir() else archive.unpack(read_bytes(path))


def read(files: Files, wanted: str | None, address: Address) -> tuple[str, Contents]:
    """The format's name, and the contents, less the records that the bundle's own tombstones name."""
    if MANIFEST not in files:
        raise BadInput(f"it has no {MANIFEST}")
    try:
        manifest = load_object(files[MANIFEST])
    except BadInput as error:
        place = f" in line {error.line}" if error.line else ""
        raise BadInput(f"{MANIFEST} is broken{place}: {error}") from None
    format_ = _claimant(manifest)
    if format_ is None or wanted not in (None, format_.name):
        raise BadInput(f"its {MANIFEST} is not that of {wanted or ' or '.join(BUNDLES)}")
    contents = Contents(address)
    format_.read(files, manifest, contents)
    contents.records = [one for one in contents.records if id_as_name(one.id) not in contents.tombstones]
    return format_.name, contents


def _claimant(manifest: Json) -> BundleFormat | None:
    return next((format_ for format_ in BUNDLES.values() if format_.claims(manifest)), None)
