"""Fails if two files define a type, or an inline variable, of the same qualified name.

No compiler or linker reports that, and the program then runs one type's code on the other's bytes.
It relies on clang-format's layout: what belongs to a namespace starts in the first column.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

OPENING = re.compile(r"namespace (?:([\w:]+) )?\{$")
TYPE = re.compile(
    r"(?:class|struct|union|enum(?: class)?) (\w+(?:::\w+)*)(?: final)?(?: :[^;{]*)?(?: \{|$)"
)
VARIABLE = re.compile(r"inline (?:constexpr|const) [^(={]*?(\w+)(?:\[\w*\])*(?: =|\{)")


def shared_names(source: str) -> Iterator[str]:
    """Yields the names that the linker sees: those in a namespace, but in no unnamed one."""
    namespaces: list[str | None] = []
    for line in source.splitlines():
        if opening := OPENING.match(line):
            namespaces.append(opening[1])
        elif line.startswith("}  // namespace"):
            namespaces.pop()
        elif (
            (found := TYPE.match(line) or VARIABLE.match(line))
            and namespaces
            and all(namespaces)
        ):
            yield "::".join([*filter(None, namespaces), found[1]])


def main(paths: list[str]) -> int:
    files_of: defaultdict[str, set[str]] = defaultdict(set)
    for path in paths:
        for name in shared_names(Path(path).read_text(encoding="utf-8")):
            files_of[name].add(path)
    repeated = {name: files for name, files in files_of.items() if len(files) > 1}
    for name, files in sorted(repeated.items()):
        print(f"{name} is defined in {' and in '.join(sorted(files))}")
    return 1 if repeated else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
