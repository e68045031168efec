"""Fetches a published classifier's archive, and unpacks only its config and weights."""

import shutil
import struct
import tempfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO

import filelock

from ..basics.extras import require
from ..basics.project import cache_folder
from ..models.hub import fetch_file, fetching
from .progress import digest

REPOSITORY = "JamshidJDMY/HintEval"
_DEFLATE64 = 9


def fetch_classifier(filename: str, force_download: bool) -> Path:
    source = _fetch(REPOSITORY, filename, force_download).resolve()
    folder = (
        cache_folder()
        / "hints"
        / digest(str(source), source.stat().st_mtime_ns)
        / Path(filename).stem
    )
    folder.parent.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(f"{folder}.lock"):
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                (staged := Path(scratch, "model")).mkdir()
                try:
                    _unpack(source, staged)
                except (zipfile.BadZipFile, zlib.error, EOFError) as error:
                    raise ValueError(
                        f"The archive {filename} is unusable ({error}). Pass force_download=True."
                    ) from None
                staged.replace(folder)
    return folder


def fetch_tokenizer(repository: str) -> Path:
    """The archives hold no tokenizer. This fetches their backbone's, without its weights."""
    names = ("config.json", "tokenizer_config.json", "tokenizer.json")
    return [_fetch(repository, name) for name in names][-1].parent


def _fetch(repository: str, filename: str, force: bool = False) -> Path:
    with fetching(f"{filename} of {repository}", "Such a folder is passed as model_name."):
        return fetch_file(repository, filename, force)


def _unpack(path: Path, folder: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        members = {PurePosixPath(member.filename): member for member in archive.infolist()}
        configs = [
            name for name in members if name.name == "config.json" and ".." not in name.parts
        ]
        root = min(configs, key=lambda name: len(name.parts), default=PurePosixPath("none")).parent
        weights = [n for n in ("model.safetensors", "pytorch_model.bin") if root / n in members]
        if not configs or not weights:
            raise zipfile.BadZipFile("it holds no config.json with weights")
        # The names written are these constants, never the archive's own.
        for name in ("config.json", weights[0]):
            member = members[root / name]
            with (folder / name).open("wb") as target:
                if member.compress_type == _DEFLATE64:
                    _inflate64(path, member, target)
                else:
                    with archive.open(member) as content:
                        shutil.copyfileobj(content, target)


def _inflate64(path: Path, member: zipfile.ZipInfo, target: IO[bytes]) -> None:
    """Windows compresses large files with Deflate64, which `zipfile` cannot read."""
    inflater, checksum = require("inflate64", "hints").Inflater(), 0
    with path.open("rb") as file:
        file.seek(member.header_offset + 26)  # the lengths of the name and the extra field
        file.seek(sum(struct.unpack("<HH", file.read(4))), 1)
        for left in range(member.compress_size, 0, -(1 << 20)):
            block = inflater.inflate(file.read(min(left, 1 << 20)))
            checksum = zlib.crc32(block, checksum)
            target.write(block)
    if checksum != member.CRC:
        raise zipfile.BadZipFile(f"{member.filename} fails its checksum")
