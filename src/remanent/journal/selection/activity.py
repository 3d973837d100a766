"""What a turn's tool calls say: files changed, commands that failed, tests, commits and the to-do list.

Of a tool's output, only the names of errors and failing tests are taken: never its sentences.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from remanent.journal.files.entries import DONE, ENCOUNTERED, PENDING, TOOLS
from remanent.journal.selection.prose import Point
from remanent.transcripts.turns import Call, Turn

_CHECK = (
    r"\b(?:pytest|unittest|tox|jest|vitest|mocha|rspec|phpunit|ctest|mypy|tsc|eslint)\b"
    r"|\b(?:go|cargo|npm|pnpm|yarn|bun|mix|dotnet|swift|make|mvn|gradlew?|rails|playwright)\b.{0,20}\b(?:test|build)\b"
)
# These fail all the time, by finding nothing.
_LOOKING = r"(?:grep|rg|ls|cat|find|head|tail|sed|which|test|diff|wc|echo|stat|\[|git (?:diff|log|show|status|grep))\b"
_NOISE = r"^(?:cd \S+ *(?:&&|;) *|\w+=\S* +)+| +2>&1.*| +\| *(?:tail|head|grep|tee)\b.*"
_ERROR_NAME = r"\b(?:[A-Z][A-Za-z]{2,40}(?:Error|Exception)|E(?:CONN|NO|ACCES|ADDR|TIMED)[A-Z]*|(?:TS|E)\d{4})\b"
_FAILED_TEST = r"(?m)^(?:FAILED \S+::|--- FAIL: )(\w{1,80})"
_REPORTS_FAILURE = r"(?m)\b[1-9]\d* (?:failed|failing|failures?)\b|^(?:FAILED|--- FAIL)\b"
_REFUSED = r"doesn't want to proceed|[Pp]ermission to use|aborted by user|interrupted by user|^Process running"
_COMMIT_MESSAGE = r"""\bgit\b[^\n|;&]*? commit\b[^\n]*? -[a-z]*m ?(["'])(?:\$\(cat <<-?\S+\n\s*)?(.+?)(?:\1(?!\w)|\n)"""
_NOT_WORK = (".memory/", "~/.claude/")
_NOT_TESTS = r"\b(?:build|mypy|tsc|eslint)\b"
_MOST_FILES = 5
_COMMAND_LENGTH = 90
STILL_FAILS = "still fails"


class _Result(NamedTuple):
    failed: bool
    names: tuple[str, ...]


def abridged(result: Turn) -> Turn:
    """A tool's result with only as much of its output as is ever looked at."""
    return result._replace(text=f"{result.text[:300]}\n{result.text[300:][-1500:]}")


class Activity:
    """Give it the turns of one exchange, in order. `clean` takes secrets and home folders out of a text."""

    def __init__(self, clean: Callable[[str], str], task_names: dict[str, str]) -> None:
        self._clean = clean
        self._calls: dict[str, Call] = {}
        self._commits: list[str] = []
        self._commands: dict[str, _Result] = {}
        self._files: dict[str, None] = {}
        self._edited_since: set[str] = set()
        self._task_names = task_names
        self.tasks: dict[str, str] = {}
        """The status of each item of the to-do list that was touched."""
        self.has_whole_list = False

    def see(self, turn: Turn) -> None:
        for call in turn.calls:
            self._calls[call.id] = call
            if call.tasks and not call.name.startswith("Task"):
                kept = {text: status for text, status in self.tasks.items() if status == "completed"}
                self.tasks, self.has_whole_list = kept, True
            for task in call.tasks:
                if (text := self._clean(task.text) or self._task_names.get(task.key, "")) and task.status:
                    self.tasks[text] = task.status
        if answered := self._calls.pop(turn.answers, None):
            self._see_result(answered, turn)

    def _see_result(self, call: Call, result: Turn) -> None:
        if call.name == "TaskCreate" and (number := re.match(r"Task #(\d+)", result.text)):
            self._task_names[number[1]] = self._clean(call.tasks[0].text)
        if call.files and not result.failed:
            self._files |= dict.fromkeys(map(self._clean, call.files))
            self._edited_since = set(self._commands)
        if not call.command or re.search(_REFUSED, result.text[:300]):
            return
        whole = self._clean(call.command[:20_000])
        if not result.failed and (message := re.search(_COMMIT_MESSAGE, whole)):
            self._commits.append(message[2])
        command = re.sub(_NOISE, "", whole.strip().partition("\n")[0]).replace("`", "'")[:_COMMAND_LENGTH].strip()
        is_check = re.search(_CHECK, command)
        failed = result.failed or bool(is_check and re.search(_REPORTS_FAILURE, result.text))
        if re.match(_LOOKING, command):
            return
        if not failed:
            # After a fix, agents often run only the test that failed.
            retried = {each for each in self._edited_since if is_check and is_check[0] in each}
            kept = (each for each in self._commands if each not in retried and not covers(command, each))
            self._commands = {each: self._commands[each] for each in kept}
        if failed or is_check:
            output = self._clean(result.text) if failed else ""
            names = [*re.findall(_FAILED_TEST, output)[:2], *re.findall(_ERROR_NAME, output)[-1:]]
            self._commands[command] = _Result(failed, tuple(dict.fromkeys(names)))

    @property
    def passed(self) -> list[str]:
        return [command for command, outcome in self._commands.items() if not outcome.failed]

    @property
    def is_failing(self) -> bool:
        return any(outcome.failed and re.search(_CHECK, command) for command, outcome in self._commands.items())

    @property
    def has_changed_files(self) -> bool:
        return bool(self._files)

    def points(self, told: str) -> Iterator[Point]:
        """`told` is what the session's lines have said so far: a file is named once."""
        for text, status in self.tasks.items():
            if status in ("completed", "pending", "in_progress"):
                yield Point(text, "task", *((DONE, 2) if status == "completed" else (PENDING, 4)), TOOLS)
        for command, (failed, names) in [*self._commands.items()][-4:]:
            reason = f" ({', '.join(names)})" if names else ""
            if failed and re.search(_CHECK, command):
                yield Point(f"`{command}` {STILL_FAILS}{reason}", "check", PENDING, 3, TOOLS)
            elif failed:
                yield Point(f"`{command}` failed{reason}", "command", ENCOUNTERED, 2, TOOLS)
        if files := [file for file in self._files if not file.startswith(_NOT_WORK) and file not in told]:
            more = f" and {len(files) - _MOST_FILES} more" if files[_MOST_FILES:] else ""
            passing = f"; `{self.passed[-1]}` passed" if self.passed else ""
            yield Point(f"Changed {', '.join(files[:_MOST_FILES])}{more}{passing}", "files", DONE, 2, TOOLS)
        yield from (Point(f"Committed: {message}", "commit", DONE, 2, TOOLS) for message in self._commits)


def covers(passed: str, failed: str) -> bool:
    """Whether the command that passed runs all that the other did: the same, or with wider targets."""
    runner, other = re.search(_CHECK, passed), re.search(_CHECK, failed)
    if not runner or not other:
        return _targets(passed) == _targets(failed)
    wide, narrow = _targets(passed[runner.end() :]), _targets(failed[other.end() :])
    if runner[0] != other[0]:
        return not wide and not re.search(_NOT_TESTS, f"{runner[0]} {other[0]}")
    return not wide or any(word.startswith(target.rstrip("./")) for target in wide for word in narrow)


def _targets(command: str) -> list[str]:
    return [word for word in command.split() if not word.startswith("-") and word != "run"]
