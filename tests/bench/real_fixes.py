"""Lists real fixes for the benchmark's `fixes` part: `real_fixes.py FOLDER` prints one a line.

A fix is a patch release with a short changelog. Its entries are the task, the release before it is
the repository, and the places are where the two releases' source differs. Releases are fetched into
FOLDER with npm and cargo.
"""

from __future__ import annotations

import difflib
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

MOST_RELEASES, MOST_ENTRIES, MOST_PLACES = 32, 3, 6
NOT_CODE = re.compile(r"\s*($|//|/\*|\*|use |#!?\[doc|const .* = require\()")
LINKS = re.compile(r"\(?\[#\d+\]\)?|#\d+|\[[^\]]*\]\(http[^)]*\)")


def from_npm(name: str, version: str, scratch: Path) -> Path:
    command = ["npm", "pack", "--silent", "--ignore-scripts", f"{name}@{version}"]
    subprocess.run(command, cwd=scratch, check=True, capture_output=True)
    return next(scratch.glob("*.tgz"))


def from_cargo(name: str, version: str, scratch: Path) -> Path:
    command = ["cargo", "info", f"{name}@{version}"]
    subprocess.run(command, cwd=scratch, check=True, capture_output=True)
    home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
    return next(home.glob(f"registry/cache/*/{name}-{version}.crate"))


class Project(NamedTuple):
    name: str
    last: str  # its changelog lists the releases
    fetch: Callable[[str, str, Path], Path]
    changelog: str
    heading: str
    source: str


PROJECTS = [
    Project(
        "mongoose",
        "5.13.20",
        from_npm,
        "History.md",
        r"^(5\.\d+\.\d+) / .*",
        "lib/**/*.js",
    ),
    Project(
        "tokio",
        "1.47.1",
        from_cargo,
        "CHANGELOG.md",
        r"^# (1\.\d+\.\d+) .*",
        "src/**/*.rs",
    ),
]


def release(project: Project, version: str, folder: Path) -> Path:
    """Without its changelog, which is the task's own words, or its bundles."""
    target = folder / f"{project.name}-{version}"
    if not target.exists():
        with tempfile.TemporaryDirectory(dir=folder) as name:
            scratch = Path(name)
            with tarfile.open(project.fetch(project.name, version, scratch)) as archive:
                files = [it for it in archive if it.isfile() and ".." not in it.name]
                archive.extractall(scratch / "out", files)
            top = next((scratch / "out").iterdir())
            shutil.rmtree(top / "dist", ignore_errors=True)
            if (top / project.changelog).exists():
                (top / project.changelog).replace(f"{target}.changes")
            top.rename(target)
    return target


def short_releases(project: Project, folder: Path) -> Iterator[tuple[str, str, str]]:
    """Each patch release with few entries: the version before it, its own, and the entries."""
    changelog = Path(f"{release(project, project.last, folder)}.changes").read_text()
    _, *parts = re.split(project.heading, changelog, flags=re.MULTILINE)
    for version, notes in zip(parts[::2], parts[1::2], strict=True):
        entries = re.findall(r"^ ?[-*] (.*(?:\n  +\S.*)*)", notes, re.MULTILINE)
        entries = [
            it
            for it in entries
            if not re.match(r"docs?\b|chore|test|\w+\((types|index\.d)", it)
        ]
        minor, _, patch = version.rpartition(".")
        if patch != "0" and 0 < len(entries) <= MOST_ENTRIES:
            task = "\n".join(" ".join(LINKS.sub("", it).split()) for it in entries)
            yield f"{minor}.{int(patch) - 1}", version, task


def places(project: Project, before: Path, after: Path) -> Iterator[dict[str, object]]:
    """The first line of each change to code, or the line above what was only added."""
    for file in sorted(before.glob(project.source)):
        path = file.relative_to(before)
        if "tests" in path.parts or not (after / path).exists():
            continue
        old, new = (
            file.read_text().splitlines(),
            (after / path).read_text().splitlines(),
        )
        if old == new:
            continue
        for hunk in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(3):
            for tag, start, end, new_start, new_end in hunk:
                changed = old[start:end] + new[new_start:new_end]
                if tag != "equal" and not all(map(NOT_CODE.match, changed)):
                    yield {
                        "path": path.as_posix(),
                        "line": max(1, start + (end > start)),
                    }
                    break


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    tasks: set[str] = set()
    for project in PROJECTS:
        for old, new, task in islice(short_releases(project, folder), MOST_RELEASES):
            try:
                before, after = (
                    release(project, old, folder),
                    release(project, new, folder),
                )
            except subprocess.CalledProcessError:
                print(
                    f"{project.name} {old} or {new} could not be fetched",
                    file=sys.stderr,
                )
                continue
            changed = list(places(project, before, after))
            # The same fix is released on several branches.
            if 0 < len(changed) <= MOST_PLACES and not tasks & set(task.splitlines()):
                tasks |= set(task.splitlines())
                fix = {"project": project.name, "folder": str(before), "task": task}
                print(json.dumps({**fix, "places": changed}), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
