# SPDX-License-Identifier: GPL-2.0-only
"""Which of the driver's lines ran in the debug kernel's blades."""

import base64
import io
import json
import tarfile
from collections import Counter
from pathlib import Path
from typing import Iterable

from . import build
from .blade import Blade
from .cache import BUILD, call

RESULTS = BUILD / "coverage"
OBJECTS = BUILD / "module/debug"

# The kernel keeps a module's counts after it is unloaded, and adds each load's to them.
# They go out as text, since /scratch does not survive a suspend.
PRINT_COUNTS = f"""
cd /sys/kernel/debug/gcov{build.SAME_PATH} || exit 0
shopt -s globstar
cp --parents drivers/**/*.gcda /tmp
tar -cC /tmp drivers | base64
"""

# Each file's lines of code, and whether they ran.
Lines = dict[str, dict[str, bool]]


def _add(lines: Lines, file: str, ran: Iterable[tuple[str, bool]]) -> None:
    known = lines.setdefault(file, {})
    for number, reached in ran:
        known[number] = known.get(number, False) or reached


def _read_counts(folder: Path) -> Lines:
    lines: Lines = {}
    counts = list(folder.rglob("*.gcda"))
    for data in counts:
        notes = data.with_suffix(".gcno")
        notes.symlink_to(OBJECTS / notes.relative_to(folder))
    for report in call("gcov", "--json-format", "--stdout", *counts).splitlines():
        for source in json.loads(report)["files"]:
            if source["file"].startswith(build.SAME_PATH):
                _add(lines, source["file"].removeprefix(f"{build.SAME_PATH}/"),
                     ((str(line["line_number"]), line["count"] > 0) for line in source["lines"]))
    return lines


def collect(blades: Iterable[Blade]) -> None:
    """Save what the blades have counted, if this run measures coverage."""
    for blade in blades:
        if not (build.COVERAGE and blade.installed and blade.spec.kernel == "debug"):
            continue
        if archive := base64.b64decode(blade.sh(PRINT_COUNTS)):
            folder = blade.folder / f"{blade.folder.name}-{blade.name}"
            with tarfile.open(fileobj=io.BytesIO(archive)) as counts:
                counts.extractall(folder)
            RESULTS.mkdir(exist_ok=True)
            (RESULTS / f"{folder.name}.json").write_text(json.dumps(_read_counts(folder)))


def main() -> None:
    lines: Lines = {}
    for result in RESULTS.glob("*.json"):
        for file, ran in json.loads(result.read_text()).items():
            _add(lines, file, ran.items())

    reached: Counter[str] = Counter()
    total: Counter[str] = Counter()
    with open(RESULTS / "missed.txt", "w") as missed:
        for file, ran in sorted(lines.items()):
            for part in (str(Path(file).parent), "all"):
                reached[part] += sum(ran.values())
                total[part] += len(ran)
            missed.writelines(f"{file}:{number}\n" for number in sorted(ran, key=int)
                              if not ran[number])

    for part in sorted(total, key=total.__getitem__):
        print(f"{part:16} {reached[part]:5} of {total[part]:5} lines  "
              f"{reached[part] / total[part]:6.1%}")
    print(f"{missed.name} lists the rest")


if __name__ == "__main__":
    main()
