"""A store of results that may forget anything, but never gives back a wrong one."""

import hashlib
import json
import platform
import sqlite3
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

FOLDER = Path(".cache", "mdx_checks")
MOST_BYTES = 128 * 2**20
_LIBRARIES = {"numpy": "numpy", "flint": "python_flint", "py_mini_racer": "mini_racer"}
_OWN_CODE = (".py", ".js", ".css", ".json")
_LOCK_SECONDS = 1
_TROUBLE = (sqlite3.Error, OSError, UnicodeError)
_NOT_DAMAGE = ("SQLITE_BUSY", "SQLITE_READONLY")
_HOUR = 3600


@cache
def code_version() -> bytes:
    """Changes with this package's code, its numeric libraries, Python and the kind of machine."""
    digest = hashlib.sha256(f"{sys.version} {platform.machine()}".encode())
    for file in sorted(_own_files(Path(__file__).parents[1])):
        digest.update(file.name.encode() + file.read_bytes())
    # Importing the libraries, or `importlib.metadata`, would cost more than a cached run.
    for module, distribution in _LIBRARIES.items():
        if (spec := find_spec(module)) and spec.origin:
            for release in sorted(Path(spec.origin).parents[1].glob(f"{distribution}-*-info")):
                digest.update(release.name.encode())
            digest.update(Path(spec.origin).read_bytes())
    return digest.digest()


def _own_files(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if path.suffix in _OWN_CODE:
            yield path
        # MathJax itself is covered by its lock file.
        elif path.name not in ("mathjax", "node_modules", "__pycache__") and path.is_dir():
            yield from _own_files(path)


class Cache:
    """JSON values in SQLite, which looks after builds that overlap or are killed.

    Each value is sealed with a digest of itself and its key, so damage reads as a miss. With no
    `root`, or one that cannot be written, values last as long as this object.
    """

    def __init__(self, root: Path | None) -> None:
        self.root = root
        self._readable = True
        self._file = root and root / FOLDER / "cache.sqlite3"
        self._reader: sqlite3.Connection | None = None
        self._new: dict[bytes, bytes] = {}
        self._used: set[bytes] = set()
        self._now = int(time.time() // _HOUR)

    def get(self, name: str) -> Any:
        """The value stored under `name`, or None."""
        packed = self.packed(name)
        return packed and unpacked(packed)

    def packed(self, name: str) -> bytes | None:
        """The same, but still compressed."""
        key = self._key(name)
        sealed = self._new.get(key) or self._read(key)
        if not isinstance(sealed, bytes) or sealed != _seal(key, sealed[32:]):
            return None
        return sealed[32:]

    def put(self, name: str, value: object) -> None:
        key = self._key(name)
        self._new[key] = _seal(key, zlib.compress(json.dumps(value).encode(), 1))

    def save(self) -> None:
        """Write what is new in one transaction, and drop what has gone unused the longest."""
        self._close()
        if self._file is None or not (self._new or self._used):
            return
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            self._file.with_name(".gitignore").write_text("*\n", encoding="utf-8")
            with closing(_connect(self._file)) as database, database:
                self._write(database)
        except _TROUBLE as error:
            # Do without a file that is locked or read-only; have a damaged one started afresh.
            if not getattr(error, "sqlite_errorname", "").startswith(_NOT_DAMAGE):
                with suppress(OSError):
                    self._file.unlink()
            self._file = None
        else:
            self._new.clear()
            self._used.clear()
            self._readable = True

    def _key(self, name: str) -> bytes:
        version = code_version() if self.root else b""
        return hashlib.sha256(version + name.encode(errors="surrogatepass")).digest()

    def _write(self, database: sqlite3.Connection) -> None:
        database.execute("PRAGMA auto_vacuum = FULL")
        database.execute("PRAGMA synchronous = OFF")  # The seals catch a torn write.
        database.execute("CREATE TABLE IF NOT EXISTS entry (key BLOB PRIMARY KEY, used, value)")
        database.executemany(
            "REPLACE INTO entry VALUES (?, ?, ?)",
            ((key, self._now, sealed) for key, sealed in self._new.items()),
        )
        database.executemany(
            "UPDATE entry SET used = ? WHERE key = ?", ((self._now, key) for key in self._used)
        )
        (size,) = database.execute(
            "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        ).fetchone()
        if size > MOST_BYTES:
            database.execute(
                "DELETE FROM entry WHERE key IN (SELECT key FROM (SELECT key,"
                " sum(length(value) + 100) OVER (ORDER BY used DESC, rowid DESC) AS newer"
                " FROM entry) WHERE newer > ?)",
                (MOST_BYTES // 2,),
            )

    def _read(self, key: bytes) -> object:
        if not (self._file and self._readable):
            return None
        try:
            if self._reader is None:
                if not self._file.exists():
                    return None
                self._reader = _connect(self._file)
            query = "SELECT used, value FROM entry WHERE key = ?"
            rows = self._reader.execute(query, (key,)).fetchall()
        except _TROUBLE:
            self._readable = False
            return None
        for used, sealed in rows:
            if used != self._now:
                self._used.add(key)
            return sealed
        return None

    def _close(self) -> None:
        if self._reader:
            self._reader.close()
        self._reader = None


def unpacked(packed: bytes) -> Any:
    return json.loads(zlib.decompress(packed))


def _connect(file: Path) -> sqlite3.Connection:
    return sqlite3.connect(file, timeout=_LOCK_SECONDS, check_same_thread=False)


def _seal(key: bytes, payload: bytes) -> bytes:
    return hashlib.sha256(key + payload).digest() + payload
