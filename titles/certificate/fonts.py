"""Chooses a face for every letter, or refuses."""

import re
from collections.abc import Sequence
from pathlib import Path

from titles.certificate import faces, letters
from titles.certificate.faces import Face

_KANA = re.compile("[\u3041-\u3096\u30a1-\u30fa\uff66-\uff9d]")
_HANGUL = re.compile("[\u1100-\u11ff\uac00-\ud7a3]")


class MissingFont(Exception):
    def __init__(self, characters: str) -> None:
        super().__init__(characters)
        self.characters = characters

    def __str__(self) -> str:
        return f"No font can draw {self.characters!r}."


def region(text: str, country: str = "") -> str:
    """China, Japan and Korea write some shared characters differently. These are the tags in their faces' names."""
    if _KANA.search(text) or country == "Japan":
        return "JP"
    return "KR" if _HANGUL.search(text) or "Korea" in country else "SC"


def choose(text: str, style: str, folders: Sequence[Path], country: str = "") -> dict[str, Face]:
    """The face for each cluster of a tidy `text`."""
    path = folders[0] / f"NotoSerif-{style}.ttf"
    bundled = faces.in_file(path)
    if not bundled:
        raise FileNotFoundError(f"The bundled font {path} is missing or broken.")
    clusters = dict.fromkeys(letters.clusters(text))
    chosen = {cluster: bundled[0] for cluster in clusters if bundled[0].has(cluster)}
    lacking = [cluster for cluster in clusters if cluster not in chosen]
    others = faces.in_folders(folders[1:]) if lacking else []
    tag = region(text, country)
    while lacking and others:
        best = min(others, key=lambda face: _rank(face, lacking, tag))
        drawn = [cluster for cluster in lacking if best.has(cluster)]
        if not drawn:
            break
        chosen |= dict.fromkeys(drawn, best)
        lacking = [cluster for cluster in lacking if cluster not in chosen]
    # Runs are laid out in one direction, so a mixed text would come out in the wrong order.
    if letters.runs_both_ways(text):
        lacking.append(letters.right_to_left(text))
    if lacking:
        raise MissingFont("".join(dict.fromkeys(letters.visible("".join(lacking)))))
    return chosen


def chinese_file(style: str, folder: Path) -> Path:
    """It has only the characters of a certificate's own words. Chinese has no italics."""
    return folder / f"NotoSerifSC-Certificate-{'Bold' if style == 'Bold' else 'Regular'}.otf"


def choose_for_own_words(text: str, style: str, folders: Sequence[Path]) -> dict[str, Face]:
    """As `choose`, but our own Chinese needs no font that the operator has installed."""
    chinese = {
        cluster: face
        for face in faces.in_file(chinese_file(style, folders[0]))
        for cluster in letters.clusters(text)
        if face.has(cluster)
    }
    return chinese | choose("".join(c for c in letters.clusters(text) if c not in chinese), style, folders)


def _rank(face: Face, clusters: Sequence[str], tag: str) -> tuple[int, bool, float, bool]:
    """Lowest is best. Coverage comes first, so that a name keeps to one face."""
    words = face.family.split()
    return -sum(map(face.has, clusters)), tag not in words, face.oddness, "Serif" not in words
