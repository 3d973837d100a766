"""python -m benchmarks GROUP NAME [ARGUMENTS]; with no NAME, list them."""

import ast
import runpy
import sys
from pathlib import Path

GROUPS = ("quality", "speed", "durability")
FOUND = {
    (group, path.stem): ast.get_docstring(ast.parse(path.read_bytes()))
    for group in GROUPS
    for path in sorted(Path(__file__).with_name(group).glob("[a-z]*.py"))
}

if (chosen := tuple(sys.argv[1:3])) not in FOUND:
    print(__doc__, *(f"{' '.join(key):26}{text.splitlines()[0]}" for key, text in FOUND.items()), sep="\n")
    sys.exit(2 if len(chosen) == 2 else 0)
del sys.argv[1:3]
if "--help" in sys.argv:
    print(FOUND[chosen])
else:
    runpy.run_module(".".join(("benchmarks", *chosen)), run_name="__main__", alter_sys=True)
