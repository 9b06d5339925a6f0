"""What `scrub` removes and keeps in labelled text, beside stock Presidio.

    python bench/text_accuracy.py DATA/text DATA/tables/support_queries

The first folder holds the labelled sets as JSON lines, and the `score.py` that defines the figures.
"""

import argparse
import csv
import re
import runpy
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

from text_scrubbers import Scrubber, ours, stock_by_batch

_HALVES = {"all": slice(None), "even": slice(0, None, 2), "odd": slice(1, None, 2)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("texts", type=Path)
    parser.add_argument("support_queries", type=Path)
    parser.add_argument("--records", choices=_HALVES, default="all", help="counted from 0")
    arguments = parser.parse_args()
    scoring = runpy.run_path(str(arguments.texts / "score.py"))
    sets = {path.stem: scoring["read"](path) for path in sorted(arguments.texts.glob("*.jsonl"))}
    sets = {name: records[_HALVES[arguments.records]] for name, records in sets.items()}
    with open(arguments.support_queries / "queries.csv", encoding="utf-8", newline="") as lines:
        queries = [row["user_query"] for row in csv.DictReader(lines)]
    stock, own = (_figures(scrub, sets, scoring["score"], queries) for scrub in (stock_by_batch(), ours()))
    print("| | Stock Presidio | deidsql |\n|---|---|---|")
    for name in stock:
        print(f"| {name} | {stock[name]} | {own[name]} |")


def _figures(
    scrub: Scrubber, sets: dict[str, list[dict[str, str]]], score: Callable[..., dict[str, float]], queries: list[str]
) -> dict[str, str]:
    scores = {name: score(records, scrub([record["text"] for record in records])) for name, records in sets.items()}
    spans = {name: figures for name, figures in scores.items() if "removed" in figures}
    spans["mean"] = {figure: fmean(figures[figure] for figures in spans.values()) for figure in ("removed", "kept")}
    rows = {f"{name}: removed / kept": "{removed:.3f} / {kept:.3f}".format(**spans[name]) for name in spans}
    rows |= {f"{name}: passed": f"{figures['passed']:.3f}" for name, figures in scores.items() if "passed" in figures}
    left = sum(bool(re.search(r"\d", query)) for query in scrub(queries))
    return rows | {"support_queries: rows with a number left": f"{left} of {len(queries)}"}


if __name__ == "__main__":
    main()
