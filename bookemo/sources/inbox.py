"""Files dropped in the inbox are imported once, and again only if their content changes."""

import hashlib
from pathlib import Path

from bookemo.lake.store import Store
from bookemo.sources.reading import InputFile, Reading, find_files


class Inbox:
    """It leaves the files where they are, since the folder may be shared or read-only."""

    def __init__(self, store: Store, folder: Path) -> None:
        self._store, self._folder = store, folder
        #: For each imported file's path, its size and time, and a hash of its content.
        self._imported: dict[str, list[str]] = store.read_state("inbox", {})
        self._seen: dict[str, list[str]] = {}

    def new_files(self, reading: Reading) -> list[InputFile]:
        looking = Reading()  # an empty inbox is no fault
        files = list(find_files([self._folder], looking)) if self._folder.exists() else []
        reading.notes += looking.notes
        hashes, new = {digest for _, digest in self._imported.values()}, []
        for file in files:
            status = file.path.stat()
            stamp = f"{status.st_size}:{status.st_mtime_ns}"
            if self._imported.get(str(file.path), [""])[0] == stamp:
                continue
            with file.path.open("rb") as content:
                digest = hashlib.file_digest(content, "sha256").hexdigest()
            self._seen[str(file.path)] = [stamp, digest]
            if digest in hashes:
                self._imported[str(file.path)] = [stamp, digest]
            else:
                new.append(file)
        return new

    def mark_imported(self, paths: list[Path]) -> None:
        """Called after the landing, so that a stopped run reads the files again."""
        if self._seen:
            imported = {str(path): self._seen[str(path)] for path in paths}
            self._store.write_state("inbox", self._imported | imported)
