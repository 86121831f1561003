"""The report's folder: which files are ours, and what each was made from."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from bookemo.errors import InputError

#: Marks a folder as a report, and lists the files that bookemo wrote in it.
MANIFEST = ".bookemo-report.json"
_LOCK, _DRAFT = ".bookemo-report.lock", ".bookemo-report.draft"


class ReportFolder:
    """Files grouped in parts. A part is rebuilt when its inputs or its files have changed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._parts: dict[str, dict[str, Any]] = json.loads((path / MANIFEST).read_bytes())
        except ValueError:
            raise InputError(
                f"{path / MANIFEST} is damaged. Delete the folder and run `bookemo report`."
            ) from None

    def is_current(self, part: str, inputs: str) -> bool:
        made = self._parts.get(part)
        return made is not None and made["inputs"] == inputs and not self._altered(part)

    def notes(self, part: str) -> dict[str, Any]:
        """What the part's last build left for the next."""
        return dict(self._parts.get(part, {}).get("notes", {}))

    def intact_files(self, part: str) -> set[str]:
        return set(self._parts.get(part, {}).get("files", ())) - self._altered(part)

    @contextmanager
    def rebuilding(self, part: str, inputs: str, names: list[str]) -> Iterator[dict[str, Any]]:
        """Let the caller write the named files and fill in notes; drop the part's other files."""
        before = self._parts.get(part, {}).get("files", {})
        # The names are recorded first, so that an interrupted build leaves no unlisted file.
        claimed = dict.fromkeys(names) | before
        self._record(part, {"inputs": None, "files": claimed, "notes": self.notes(part)})
        notes: dict[str, Any] = {}
        yield notes
        for name in before.keys() - set(names):
            # A report gets passed around, so its list is not trusted to stay inside the folder.
            if (self.path / name).resolve().is_relative_to(self.path.resolve()):
                (self.path / name).unlink(missing_ok=True)
        stamps = {name: self._stamp(name) for name in names}
        self._record(part, {"inputs": inputs, "files": stamps, "notes": notes})

    def write(self, name: str, content: str) -> None:
        """Replace a file whole, so that an open page never loads half of one."""
        target, draft = self.path / name, self.path / _DRAFT
        target.parent.mkdir(exist_ok=True)
        draft.write_bytes(content.encode())
        draft.replace(target)

    def _record(self, part: str, made: dict[str, Any]) -> None:
        self._parts[part] = made
        self.write(MANIFEST, json.dumps(self._parts))

    def _altered(self, part: str) -> set[str]:
        files = self._parts.get(part, {}).get("files", {})
        return {name for name, stamp in files.items() if not stamp or stamp != self._stamp(name)}

    def _stamp(self, name: str) -> str | None:
        try:
            status = (self.path / name).stat()
        except FileNotFoundError:
            return None
        return f"{status.st_size}:{status.st_mtime_ns}"


@contextmanager
def claim_folder(path: Path) -> Iterator[ReportFolder]:
    """A new, empty or report folder, for one writer at a time."""
    try:
        path.mkdir(parents=True, exist_ok=True)
        if not (path / MANIFEST).exists():
            if any(path.iterdir()):
                raise InputError(
                    f"{path} is not empty and is not a bookemo report, so nothing was written. "
                    "Choose a new or empty folder with --out or the `report` setting."
                )
            (path / MANIFEST).write_text("{}")
        with FileLock(path / _LOCK):
            yield ReportFolder(path)
    except OSError as error:
        raise InputError(
            f"The report cannot be written to {path} ({error.strerror or error}). "
            "Choose another folder with --out or the `report` setting."
        ) from error
