"""Reading whatever a path holds: agent files, lesson files, records or a bundle."""

from pathlib import Path

from memcli.agent_files.detect import Area, detect, label_of
from memcli.agent_files.reader import AgentFileReader
from memcli.disk.files import read_bytes
from memcli.errors import BadInput
from memcli.formats import line_endings, record_formats
from memcli.formats.names import BUNDLE_FORMATS
from memcli.formats.registry import FORMATS
from memcli.record.file import parse
from memcli.record.model import Address
from memcli.record.names import id_as_name
from memcli.report import Reporter
from memcli.sync import lesson_transfer
from memcli.sync.imported_secrets import ImportedSecrets
from memcli.sync.input import IncomingRecord, Input


class Reader(AgentFileReader):
    found: Input

    def __init__(
        self,
        address: Address,
        repo: Path | None,
        reporter: Reporter,
        label: str = "",
        *,
        skip_blocks: bool = False,
        secrets: ImportedSecrets | None = None,
    ) -> None:
        """`label` names every outside folder, where their places must leave no trace in the result."""
        super().__init__(
            address, repo, reporter, skip_blocks=skip_blocks, clean=secrets.agent_file if secrets else None
        )
        self._label, self.found = label, Input()

    def add(self, given: Path, format_name: str | None, *, as_agent_files: bool = False) -> Area:
        if not as_agent_files and (named := lesson_transfer.places_named(given, format_name)):
            label = self._label or label_of(named[0])
            lesson_transfer.copy_into(self.found, *named, self._address, label)
            return Area(given, outside=label)
        if (
            format_name in (None, *BUNDLE_FORMATS)
            and given != self._repo
            and self._add_bundle(given, format_name)
        ):
            return Area(given, outside=self._label or "bundle")
        area, formats = detect(given, format_name, self._repo)
        area = area._replace(outside=self._label or area.outside)
        self.add_files(area, {path: name for path, name in formats.items() if name in FORMATS})
        for path in self._reporter.track(
            [path for path in formats if formats[path] not in FORMATS], "Reading"
        ):
            try:
                self._read_records(area, path, formats[path])
            except BadInput as error:
                self.found.problems.append(error.at(area.shown(path)))
        return area

    def _add_bundle(self, given: Path, format_name: str | None) -> bool:
        from memcli.formats.bundles import registry

        if not given.exists() or not (format_name or registry.is_bundle(given)):
            return False
        try:
            name, contents = registry.read(registry.files_at(given), format_name, self._address)
        except BadInput as error:
            raise BadInput(f"the bundle {given} was refused: {error}", "Nothing was changed.") from None
        self.found.records += [
            IncomingRecord(record, str(given), format=name, is_sensitive=record.id in contents.sensitive)
            for record in contents.records
        ]
        self.found.tombstones |= dict.fromkeys(contents.tombstones, (str(given), name))
        self.found.problems += [found._replace(path=f"{given}/{found.path}") for found in contents.problems]
        return True

    def _read_records(self, area: Area, path: str, format_name: str) -> None:
        data, shown = read_bytes(area.file(path)), area.shown(path)
        if format_name == "json":
            records, problems = record_formats.read_json(line_endings.to_text(data)[0], shown)
            self.found.records += [IncomingRecord(record, shown) for record in records]
            self.found.problems += problems
            return
        record = parse(data)
        if (
            area.folder.name == "records"
            and (area.folder.parent / "archived" / id_as_name(record.id)).is_file()
        ):
            record = record.with_attributes({"mem.archived": True})
        self.found.records.append(IncomingRecord(record, shown, data))
