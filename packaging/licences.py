"""Listing what a frozen build really holds, with the licence texts that its parts came with."""

import platform
import re
import shutil
import subprocess
import sysconfig
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib")).resolve()


class Part(NamedTuple):
    name: str
    licence: str
    texts: list[Path]
    files: set[Path]


def gather_licences(sources: list[str], folder: Path) -> None:
    """`sources` are the files that went into the build, where they came from."""
    left = {Path(source).resolve() for source in sources if Path(source).is_absolute()}
    lines = []
    for find_parts in (_python_packages, _python, _debian_packages):
        for part in sorted(find_parts(left), key=lambda part: part.name.lower()):
            left -= part.files
            lines.append(f"{part.name}: {part.licence}{'' if part.texts else ' (it came with no licence text)'}")
            (home := folder / part.name.split()[0]).mkdir(parents=True, exist_ok=True)
            for number, text in enumerate(part.texts, 1):
                shutil.copyfile(text, home / f"{number}-{text.name}")
    lines += [f"{path.name}: of unknown origin" for path in sorted(left) if path.parent.name != "packaging"]
    (folder / "CONTENTS.txt").write_text("\n".join(lines) + "\n", "utf-8")


def _python_packages(bundled: set[Path]) -> Iterator[Part]:
    for package in metadata.distributions():
        files = {Path(str(file.locate())).resolve() for file in package.files or ()}
        if used := files & bundled:
            facts = package.metadata
            classes = [each.split(" :: ")[-1] for each in facts.get_all("Classifier", []) if each.startswith("License")]
            licence = facts.get("License-Expression") or ", ".join(classes) or facts.get("License") or "none stated"
            texts = sorted(file for file in files if re.match(r"(?i)licen[cs]e|copying|notice", file.name))
            libraries = sorted(file.name.split("-")[0] for file in used if file.parent.suffix == ".libs")
            brought = f"; it brings {', '.join(libraries)}" if libraries else ""
            yield Part(f"{package.name} {package.version}", licence.splitlines()[0] + brought, texts, used)


def _python(bundled: set[Path]) -> Iterator[Part]:
    named = {file for file in bundled if re.match(r"(lib)?python3|base_library", file.name)}
    files = named | {file for file in bundled if file.is_relative_to(STANDARD_LIBRARY)}
    yield Part(f"Python {platform.python_version()}", "PSF-2.0", list(STANDARD_LIBRARY.glob("LICENSE.txt")), files)


def _debian_packages(bundled: set[Path]) -> Iterator[Part]:
    if not bundled or not shutil.which("dpkg-query"):
        return
    by_name = {file.name: file for file in bundled}
    search = ["dpkg-query", "--search", *(f"*/{name}" for name in by_name)]
    owned: dict[str, set[Path]] = {}
    for line in subprocess.run(search, capture_output=True, text=True, check=False).stdout.splitlines():
        if (path := Path(line.rpartition(": ")[2]).resolve()) in bundled:
            owned.setdefault(line.partition(":")[0], set()).add(path)
    for package, files in owned.items():
        texts = list(Path("/usr/share/doc", package).glob("copyright"))
        yield Part(package, "from the build machine; see its copyright file", texts, files)
