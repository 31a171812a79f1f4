"""The folder that an audit writes to. It holds one audit, and the user's own files untouched.

A list in the folder gives the hash of each file that was written. A file is removed or replaced
only if it is on the list and still has that hash.
"""

from __future__ import annotations

import hashlib
import json
import logging
import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from checks.audit.verdicts import Finding
from graphs.disk import write_atomically
from graphs.errors import InputError

log = logging.getLogger(__name__)

LIST = ".depthsep-files"
HEADER = "depthsep-files 1"
PAGE = "index.html"


def stem_of(claim_id: str) -> str:
    """A start for the names of a claim's files, which is safe and belongs to that claim alone."""
    stem = re.sub(r"[^a-z0-9.-]+", "-", claim_id.lower()).strip(".-")[:100]
    if stem != claim_id:
        stem += "_" + hashlib.sha256(claim_id.encode(errors="replace")).hexdigest()[:8]
    return stem


class Folder:
    """Clears a folder for these claims, or raises and changes nothing if a file is in the way.

    With ``alone`` all that an earlier audit wrote is removed, else only what would be replaced.
    """

    def __init__(self, path: Path, claim_ids: Iterable[str], *, alone: bool = True) -> None:
        self.path = path
        path.mkdir(parents=True, exist_ok=True)
        stems = "|".join(re.escape(stem_of(name)) for name in claim_ids)
        needed = re.compile(
            rf"index\.html|summary\.tex|({stems})(_replay-\d+)?\.json|figures/({stems})_[\d_-]+\.(svg|pdf)",
            re.IGNORECASE,
        )
        ours = self._written_before()
        others = [name for name in self._present() if name not in ours]
        for name in filter(needed.fullmatch, others):
            raise self._in_the_way(name)
        for name in [name for name in ours if alone or needed.fullmatch(name)]:
            (path / name).unlink()
            del ours[name]
        lines = [HEADER, *(f"{digest}  {name}" for name, digest in ours.items())]
        write_atomically(path / LIST, "".join(f"{line}\n" for line in lines))
        if alone and (strays := [name for name in others if name.lower().endswith(".json")]):
            log.warning(
                "%s also holds JSON that is no part of this audit, such as %s", path, strays[0]
            )

    def write(self, name: str, content: bytes) -> Path:
        """Add a file. It is listed first, so that an interruption leaves none unlisted."""
        if (self.path / name).exists():
            raise self._in_the_way(name)
        with (self.path / LIST).open("a", encoding="utf-8") as listing:
            listing.write(f"{_digest(content)}  {name}\n")
        write_atomically(self.path / name, content)
        return self.path / name

    def store(self, finding: Finding) -> None:
        """Write a finding's certificates, and note their paths in it."""
        stem = stem_of(finding.id)
        files = {f"{stem}.json": finding.certificate} if finding.certificate else {}
        for number, replay in enumerate(finding.replay_certificates, 1):
            files[f"{stem}_replay-{number}.json"] = replay
        for name, content in files.items():
            finding.paths.append(str(self.write(name, f"{json.dumps(content)}\n".encode())))

    def _in_the_way(self, name: str) -> InputError:
        return InputError(
            f"{self.path / name} is in the way. depthsep did not write it, or it was changed "
            "since, so it is left as it is: move it, or choose another folder"
        )

    def _present(self) -> list[str]:
        found = sorted([*self.path.glob("*"), *self.path.glob("figures/*")])
        return [file.relative_to(self.path).as_posix() for file in found]

    def _written_before(self) -> dict[str, str]:
        """The files that are as an audit wrote them, with their hashes."""
        if not (self.path / LIST).exists():
            return self._named_by_an_old_report()
        text = (self.path / LIST).read_text(encoding="utf-8-sig", errors="replace")
        header, *lines = text.splitlines() or [""]
        if header != HEADER:
            raise InputError(
                f"{self.path / LIST} is damaged, or is from a newer depthsep: choose another folder"
            )
        listed = {name: digest for digest, _, name in (line.partition("  ") for line in lines)}
        return {name: digest for name, digest in listed.items() if self._hash_of(name) == digest}

    def _named_by_an_old_report(self) -> dict[str, str]:
        """Release 0.1.0 kept no list, but its report names every file that it wrote."""
        if not self._hash_of(PAGE):
            return {}
        page = (self.path / PAGE).read_text(encoding="utf-8", errors="replace")
        if not re.search(r"<title>Audit of \d+ claims? · depthsep</title>", page):
            return {}
        named = re.findall(r'(?:<span>|href=")([\w./-]+\.(?:json|svg|pdf))[<"]', page)
        return {name: digest for name in [PAGE, *named] if (digest := self._hash_of(name))}

    def _hash_of(self, name: str) -> str | None:
        """None unless the name is that of a plain file within the folder."""
        file = self.path / PurePosixPath(name)
        within = file.resolve().is_relative_to(self.path.resolve())
        plain = file.is_file() and not file.is_symlink()
        return _digest(file.read_bytes()) if within and plain else None


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
