"""The six commands of Claude's memory tool, for any model. Results are worded as Anthropic's own tool words them."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from remanent import inputs
from remanent.errors import InvalidInput, NotFound
from remanent.inputs import Duration
from remanent.security.masking import mask
from remanent.working.files import FolderFiles, Names, StoredFiles
from remanent.working.port import synchronous
from remanent.working.tools import Tool, Toolbox, text, whole_number

ROOT = "/memories"
_LONGEST_NAME = 200
_DEEPEST = 16
_SMALLEST_VIEW = 500
_ROOM_FOR_NOTICE = 120
_LINES_NAMED = 50
_COMMANDS = {
    "view": ("path",),
    "create": ("path", "file_text"),
    "str_replace": ("path", "old_str"),
    "insert": ("path", "insert_line", "insert_text"),
    "delete": ("path",),
    "rename": ("old_path", "new_path"),
}
_DESCRIPTION = (
    f"Keep notes that outlast this conversation, such as {ROOT}/NOTES.md or a to-do list. "
    f"View {ROOT} before you start, and record your progress as you go."
)
_ARGUMENTS = {
    "path": text(f"A file or directory under {ROOT}"),
    "view_range": {"type": "array", "items": {"type": "integer"}, "description": "view: [first, last]; -1 is the end"},
    "file_text": text("create: the content"),
    "old_str": text("str_replace: text that occurs once"),
    "new_str": text("str_replace: what to put there"),
    "insert_line": whole_number("insert: after this line; 0 is the top"),
    "insert_text": text("insert: the new lines"),
    "old_path": text("rename: from"),
    "new_path": text("rename: to"),
}


def names_in(path: str) -> Names:
    """The names below /memories. Refuses whatever any decoder on the way to a disk could read as a way out."""
    if path != ROOT and not path.startswith(f"{ROOT}/"):
        raise InvalidInput(f"Path must start with {ROOT}/, got: {path[:_LONGEST_NAME]}")
    names = tuple(name for name in path.split("/")[2:] if name not in ("", "."))
    if len(names) > _DEEPEST or any(len(name.encode(errors="replace")) > _LONGEST_NAME for name in names):
        raise InvalidInput(f"A path has at most {_DEEPEST} names, each of at most {_LONGEST_NAME} bytes.")
    for name in names:
        decoded = unicodedata.normalize("NFKC", unquote(unquote(unicodedata.normalize("NFKC", name))))
        if not decoded.strip(". ") or re.search(r"(?i)[/\\\x00-\x1f\x7f\ud800-\udfff]|%(?:2e|2f|5c|25)", decoded):
            raise InvalidInput(f"The path {path!r} could leave {ROOT}. Use plain names, without '..' or backslashes.")
    if mask(path) != path:
        raise InvalidInput("This path looks like a secret, which is never stored. Choose another name.")
    return names


class Notes:
    """Files under /memories, in the store of a `Memory` or in a folder. Sizes are in characters."""

    def __init__(
        self, place: Any, *, max_file: int = 100_000, max_view: int = 16_000, expire_after: Duration | None = None
    ) -> None:
        ttl = None if expire_after is None else inputs.duration(expire_after, "expire_after").total_seconds()
        is_folder = isinstance(place, str | os.PathLike)
        self._files = FolderFiles(Path(place), ttl) if is_folder else StoredFiles(synchronous(place), ttl)
        self._max_file = inputs.count(max_file, "`max_file`", inputs.MAX_TEXT)
        self._max_view = inputs.count(max_view, "`max_view`", inputs.MAX_BUDGET)
        if self._max_view < _SMALLEST_VIEW:
            raise InvalidInput(f"`max_view` must be at least {_SMALLEST_VIEW}.")
        command = {"command": text("What to do", enum=list(_COMMANDS))}
        self._tool = Tool("memory", _DESCRIPTION, self._run, command, _ARGUMENTS)
        self.tools = Toolbox([self._tool])

    def run(self, command: Any) -> str:
        """Carry out a command such as {"command": "view", "path": "/memories"}, or raise a `RemanentError`."""
        return self._tool.call(command)

    def clear(self) -> None:
        with self._files.opened():
            self._files.delete(())

    def _run(self, command: str, **given: Any) -> str:
        if missing := [name for name in _COMMANDS[command] if name not in given]:
            raise InvalidInput(f"The command {command} needs `{missing[0]}`.")
        optional = {"view": "view_range", "str_replace": "new_str"}.get(command, "")
        with self._files.opened():
            result: str = getattr(self, f"_{command}")(
                *(given[name] for name in (*_COMMANDS[command], optional) if name in given)
            )
        return result

    def _view(self, path: str, view_range: list[Any] | None = None) -> str:
        if self._files.is_folder(names := names_in(path)):
            heading = f"Here're the files and directories up to 2 levels deep in {path}, excluding hidden items:"
            return self._capped(heading, self._listing(path, names), lambda _: "View a directory in it.")
        lines = self._existing(path, self._files.read(names)).split("\n")
        if view_range and (len(view_range) != 2 or any(type(each) is not int for each in view_range)):
            raise InvalidInput("`view_range` is [first, last]: line numbers from 1, with -1 for the end.")
        first, last = view_range or (1, -1)
        first = max(first, 1)
        return self._capped(
            f"Here's the content of {path} with line numbers:",
            _numbered(lines, first, len(lines) if last == -1 else last),
            lambda shown: f"The file has {len(lines)} lines. Use view_range from line {first + shown}.",
        )

    def _listing(self, path: str, folder: Names) -> Iterable[str]:
        files = self._files.sizes(folder)
        totals: Counter[Names] = Counter()
        for file, size in files.items():
            for depth in range(len(folder), min(len(folder) + 2, len(file)) + 1):
                totals[file[:depth]] += size
        yield f"{_size(totals.pop(folder, 0))}\t{path}"
        for names, size in sorted(totals.items()):
            if not any(name.startswith(".") or name == "node_modules" for name in names[len(folder) :]):
                yield f"{_size(size)}\t{'/'.join((ROOT, *names))}{'' if names in files else '/'}"

    def _capped(self, heading: str, lines: Iterable[str], advice: Callable[[int], str]) -> str:
        whole = f"{heading}\n" + "\n".join(lines)
        if len(whole) <= self._max_view:
            return whole
        start = whole[: self._max_view - _ROOM_FOR_NOTICE]
        start = start.rpartition("\n")[0] if start.count("\n") > 1 else start
        shown = start.count("\n")
        return f"{start}\n[Truncated. {advice(shown)}]"

    def _create(self, path: str, file_text: str) -> str:
        def change(old: str | None) -> str:
            if old is not None:
                raise InvalidInput(f"File {path} already exists. Edit it, or delete it first.")
            return file_text

        self._check_room_for(path)
        self._edit(path, change)
        return f"File created successfully at: {path}"

    def _str_replace(self, path: str, old_str: str, new_str: str = "") -> str:
        line = 0

        def change(old: str | None) -> str:
            nonlocal line
            content = self._existing(path, old)
            quoted = f"old_str `{mask(old_str)[:_LONGEST_NAME]}`"
            if not (count := content.count(old_str)):
                raise InvalidInput(f"No replacement was performed, {quoted} did not appear verbatim in {path}.")
            places = zip(re.finditer(f"(?={re.escape(old_str)})", content), range(_LINES_NAMED), strict=False)
            line, *others = [content.count("\n", 0, place.start()) + 1 for place, _ in places]
            if count > 1:
                raise InvalidInput(
                    f"No replacement was performed. Multiple occurrences of {quoted} in lines: "
                    f"{', '.join(map(str, (line, *others)))}. Please ensure it is unique"
                )
            return content.replace(old_str, new_str)

        self._edit(path, change)
        return self._capped(
            "The memory file has been edited. Here is the snippet showing the change (with line numbers):",
            _numbered((self._files.read(names_in(path)) or "").split("\n"), max(line - 2, 1), line + 2),
            lambda _: "View the file for more.",
        )

    def _insert(self, path: str, insert_line: int, insert_text: str) -> str:
        def change(old: str | None) -> str:
            content = self._existing(path, old)
            lines = content.removesuffix("\n").split("\n") if content else []
            if not 0 <= insert_line <= len(lines):
                raise InvalidInput(
                    f"Invalid `insert_line` parameter: {insert_line}. It should be within the range [0, {len(lines)}]."
                )
            lines.insert(insert_line, insert_text.rstrip("\n"))
            return "\n".join(lines).removesuffix("\n") + "\n"

        self._edit(path, change)
        return f"The file {path} has been edited."

    def _delete(self, path: str) -> str:
        self._files.delete(self._movable(path))
        return f"Successfully deleted {path}"

    def _rename(self, old_path: str, new_path: str) -> str:
        old, new = self._movable(old_path), names_in(new_path)
        self._check_room_for(new_path)
        if new[: len(old)] == old:
            raise InvalidInput(f"{old_path} can't be moved into itself. Choose a destination outside it.")
        self._files.rename(old, new)
        return f"Successfully renamed {old_path} to {new_path}"

    def _movable(self, path: str) -> Names:
        if not (names := names_in(path)):
            raise InvalidInput(f"{ROOT} itself can't be deleted or renamed. Name something in it.")
        if not self._files.is_file(names) and not self._files.is_folder(names):
            self._existing(path, None)
        return names

    def _check_room_for(self, path: str) -> None:
        names = names_in(path)
        if self._files.is_folder(names) or self._files.is_file(names):
            raise InvalidInput(f"{path} already exists. Edit it, delete it, or choose another path.")
        if any(self._files.is_file(names[:depth]) for depth in range(1, len(names))):
            raise InvalidInput(f"Part of the path {path} is a file, not a directory. Choose another path.")

    def _edit(self, path: str, change: Callable[[str | None], str]) -> None:
        def checked(old: str | None) -> str:
            new = change(old)
            if len(new) > max(self._max_file, len(old or "")):
                raise InvalidInput(
                    f"{path} would have {len(new):,} characters, and the limit is {self._max_file:,}. "
                    "Nothing was changed. Split it into several files."
                )
            return inputs.well_formed(new)

        if not (names := names_in(path)):
            raise InvalidInput(f"{ROOT} is a directory. Name a file in it.")
        self._files.edit(names, checked)

    def _existing(self, path: str, content: str | None) -> str:
        if content is None:
            raise NotFound(f"The path {path} does not exist. Please provide a valid path.")
        return content


def _numbered(lines: list[str], first: int, last: int) -> Iterable[str]:
    return (f"{number:6}\t{line}" for number, line in enumerate(lines[first - 1 : last], first))


def _size(size: int) -> str:
    power = min(max(size.bit_length() - 1, 0) // 10, 3)
    amount = size / 1024**power
    return f"{amount:.{0 if amount.is_integer() else 1}f}{'BKMG'[power]}"
