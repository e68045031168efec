"""Pairs the documents of a working tree with those of a revision."""

import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

from .folders import Pairing, Partners, is_document, namesakes, printable

# Documents that no reader opens. A change to one must not pass for no change.
_UNREADABLE = (".doc", ".docm", ".dotx", ".odt", ".rtf", ".pages", ".pptx", ".ppt", ".odp", ".epub")
_LINK, _SUBMODULE = "120000", "160000"


def changed_documents(revision: str, within: Sequence[str], scratch: Path) -> list[Partners]:
    """The revision's files are written to `scratch`. Paths are relative to the working folder."""
    repository = _Repository()
    tree, root = repository.tree(revision), repository.root
    changes = dict(repository.changes(tree, scratch))
    moved = [pair for pair in changes if all(pair)]
    lonely = [pair for pair in changes if not all(pair)]
    # git does not know a rewritten or a Word file by its bytes.
    for name_of in (lambda path: path.with_suffix(""), lambda path: path.name):
        gone, come = ([path for own in lonely if (path := own[side])] for side in (0, 1))
        pairs = namesakes(gone, come, name_of)
        moved, lonely = moved + [p for p in pairs if all(p)], [p for p in pairs if not all(p)]
    blobs = {old: blob for (old, _), blob in changes.items()}
    folders = [_inside(root, path, blobs) for path in within] or [Path()]
    found = []
    for number, (old, new) in enumerate(moved + lonely):
        if any(own and own.is_relative_to(folder) for own in (old, new) for folder in folders):
            copy = old and repository.write(blobs[old], old, scratch / f"{number}{old.suffix}")
            shown = printable(Path(os.path.relpath(root / (new or old or ""))))
            paths, label = (copy, new and root / new), f"{revision}:{printable(old)}" * bool(old)
            found.append(Partners(printable(new or old), paths, (label, shown), from_git=True))
    return sorted(found, key=lambda own: own.name)


class _Repository:
    def __init__(self) -> None:
        self.root = Path.cwd()
        if not shutil.which("git"):
            raise ValueError("git is not installed. Install it, or pass two folders.")
        try:
            self.root = Path(self._run("rev-parse", "--show-toplevel").removesuffix("\n"))
        except ValueError as error:
            raise ValueError(
                f"{Path.cwd()} is not in a git working tree ({error}). Run the command in one, or "
                "pass two files or two folders."
            ) from None

    def tree(self, revision: str) -> str:
        if found := self._resolved(revision):
            return found
        if revision == "HEAD":  # before the first commit, every page is new
            return self._run("hash-object", "-t", "tree", "--stdin").strip()
        if self._resolved(f"origin/{revision}"):
            raise ValueError(f"This clone has no revision {revision!r}. Use origin/{revision}.")
        if self._run("rev-parse", "--is-shallow-repository").strip() == "true":
            raise ValueError(
                f"This shallow clone lacks the revision {revision!r}. Fetch that revision, or the "
                "whole history. In GitHub Actions, give the checkout step `fetch-depth: 0`."
            )
        raise ValueError(
            f"git knows no revision {revision!r}. Name a branch, a tag or a commit, or fetch it."
        )

    def changes(self, tree: str, scratch: Path) -> Iterator[tuple[Pairing, str]]:
        """Each with its old content's id. A copy of the index lets git see unstaged renames."""
        index = self.root / self._run("rev-parse", "--git-path", "index").removesuffix("\n")
        if index.is_file():
            shutil.copy2(index, scratch / "index")
        own = {"GIT_INDEX_FILE": str(scratch / "index"), "GIT_LITERAL_PATHSPECS": "1"}
        untracked = self._run("ls-files", "-z", "--others", "--exclude-standard").split("\0")
        if new := "\0".join(name for name in untracked if _is_wanted(Path(name))):
            self._run(
                "add",
                "-N",
                "--pathspec-from-file=-",
                "--pathspec-file-nul",
                given=new,
                variables=own,
            )
        flags = "--raw", "-z", "--no-abbrev", "--no-ext-diff", "-M30%", "-l0"
        fields = iter(self._run("diff", *flags, tree, "--", variables=own).split("\0")[:-1])
        for line in fields:
            old_mode, new_mode, blob, _, status = line[1:].split()
            path = Path(next(fields))
            old = None if status == "A" or old_mode == _LINK else path
            new_path = Path(next(fields)) if status[0] == "R" else None if status == "D" else path
            pair = old, new_path
            if _SUBMODULE not in (old_mode, new_mode) and any(p and _is_wanted(p) for p in pair):
                yield pair, blob

    def write(self, blob: str, path: Path, copy: Path) -> Path:
        """As a checkout would, so that a large file's pointer becomes the file."""
        with copy.open("wb") as file:
            self._run("cat-file", "--filters", f"--path={path.as_posix()}", blob, output=file)
        return copy

    def _resolved(self, revision: str) -> str:
        try:
            flags = "--verify", "--quiet", "--end-of-options"
            return self._run("rev-parse", *flags, f"{revision}^{{tree}}").strip()
        except ValueError:
            return ""

    def _run(
        self,
        *arguments: str,
        given: str = "",
        variables: dict[str, str] | None = None,
        output: IO[bytes] | None = None,
    ) -> str:
        done = subprocess.run(
            ["git", *arguments],
            cwd=self.root,
            env=os.environ | (variables or {}),
            input=os.fsencode(given),
            stdout=output or subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        if done.returncode:
            raise ValueError(f"git {arguments[0]}: {done.stderr.decode(errors='replace').strip()}")
        return os.fsdecode(done.stdout or b"")


def _is_wanted(path: Path) -> bool:
    return (is_document(path) or path.suffix.lower() in _UNREADABLE) and path.name[:2] != "~$"


def _inside(root: Path, path: str, known: dict[Path | None, str]) -> Path:
    if not (whole := Path(path).resolve()).is_relative_to(root.resolve()):
        raise ValueError(f"{path} is outside the repository {root}. Name a path inside it.")
    inner = whole.relative_to(root.resolve())
    if not whole.exists() and not any(old and old.is_relative_to(inner) for old in known):
        raise ValueError(f"{path} is in neither the working tree nor the revision. Check the path.")
    return inner
