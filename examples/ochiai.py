"""Ranks each bug's lines by Ochiai, and counts how often the root cause is near the top.

Usage: python3 ochiai.py DATASET_FOLDER
"""

import json
import math
import sys
from pathlib import Path


def suspicions(spectra: Path) -> dict[tuple[str, int], float]:
    """The score of each line, by its outermost class and its number."""
    names = (spectra / "spectra.csv").read_text("utf-8").splitlines()[1:]
    rows = (spectra / "matrix.txt").read_text("utf-8").splitlines()
    failing = [row for row in rows if row.endswith("-")]
    scores: dict[tuple[str, int], float] = {}
    for column, name in enumerate(names):
        failed = sum(row[2 * column] == "1" for row in failing)
        ran = failed and sum(row[2 * column] == "1" for row in rows)
        package, outermost = name.split("#")[0].split("$")[:2]
        line = (f"{package}.{outermost}".lstrip("."), int(name.rsplit(":", 1)[1]))
        score = failed / math.sqrt(len(failing) * ran) if failed else 0.0
        scores[line] = max(score, scores.get(line, 0.0))
    return scores


def rank(scores: dict[tuple[str, int], float], cause: list[tuple[str, int]]) -> float:
    """The place of the best line of the root cause. Lines that tie share their mean place."""
    best = max(scores.get(line, 0.0) for line in cause)
    if best == 0:
        return math.inf
    above = sum(score > best for score in scores.values())
    return above + (sum(score == best for score in scores.values()) + 1) / 2


def main(folder: Path) -> None:
    ranks = []
    for bug in json.loads((folder / "dataset.json").read_text("utf-8"))["bugs"]:
        cause = bug["root_cause"]
        lines = [(cause["class"].split("$")[0], n) for n in cause["buggy_lines"]]
        ranks.append(rank(suspicions(folder / bug["spectra"]), lines))
    for top in (1, 5, 10):
        print(f"top {top}: {sum(place <= top for place in ranks)} of {len(ranks)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
