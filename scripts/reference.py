"""Write the table of operations into docs/reference.md, and their async twins into a stub for type checkers."""

import re
from pathlib import Path

from remanent import Memory
from remanent.api.operations import OPERATIONS

PAGE = Path(__file__).parents[1] / "docs/reference.md"
STUB = PAGE.parents[1] / "src/remanent/api/async_operations.pyi"


def row(operation):
    bare = [each.replace(annotation=each.empty) for each in operation.parameters]
    signature = operation.signature.replace(parameters=bare, return_annotation=operation.signature.empty)
    return f"| `{operation.name}{signature}` | {', '.join(operation.access) or 'any'} | {operation.summary} |\n"


def page():
    operations = [each for name, each in sorted(OPERATIONS.items()) if each.on_command_line and hasattr(Memory, name)]
    return re.sub(
        r"(?m)(^\| Call \| Access.*\n.*\n)(\|.*\n)*",
        lambda head: head[1] + "".join(map(row, operations)),
        PAGE.read_text(),
    )


def stub():
    names = sorted(name for name, each in OPERATIONS.items() if not each.is_transport)
    head = "# Written by scripts/reference.py.\n\n"
    imports = "from remanent.api.memory import Memory\nfrom remanent.working.async_handles import awaited\n\n"
    return f"{head}{imports}class AsyncOperations:\n" + "".join(f"    {n} = awaited(Memory.{n})\n" for n in names)


if __name__ == "__main__":
    PAGE.write_text(page())
    STUB.write_text(stub())
