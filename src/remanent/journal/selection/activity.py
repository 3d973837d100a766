"""What an exchange's tool calls prove: files changed, commands that failed and their fixes, commits, the to-do list,
and what the user answered or refused. Of a tool's output, only error lines are taken.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from remanent.journal.selection import commands
from remanent.journal.selection.points import BY_USER, Point
from remanent.transcripts.turns import Call, Turn

STILL_FAILS, FAILED = "still fails", "failed"
_REJECTED = re.compile(
    r"(?s)The user (?:doesn't want to proceed|rejected permission)(?:.*?(?:user said|feedback):\s*(.+))?"
)
_NOT_RUN = re.compile(r"[Pp]ermission to use|aborted by user|interrupted by user|^Process running|^<tool_use_error>")
_ASKING_TOOLS = ("AskUserQuestion", "question")
_ANSWER = re.compile(r'"([^"]{1,300})"="([^"]{1,300})"')
_NOT_WORK = (".memory/", "~/.claude/")
_MOST_FILES, _MOST_FAILURES, _MOST_STEPS = 5, 6, 2
_FIXES_SHOWN = 2


@dataclass
class Failure:
    command: str
    errors: list[str]
    edits: list[str] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)
    """The files changed since, and the other commands that have worked since."""
    is_current: bool = True
    """Whether the command's last run gave these errors."""
    passed: str = ""


def abridged(result: Turn) -> Turn:
    """A tool's result with only as much of its output as is ever looked at."""
    text = result.text
    return result._replace(text=text if len(text) < 12_000 else f"{text[:6000]}\n{text[-6000:]}")


def remedy(edits: list[str], steps: list[str], passed: str) -> str:
    done = [f"changing {_listed(edits)}"] * bool(edits) + [f"`{step}`" for step in steps[-_MOST_STEPS:]]
    return f"After {' and '.join(done)}, `{passed}` passed" if done else f"`{passed}` passed"


class Activity:
    """Give it the turns of one exchange, in order. `clean` takes secrets and home folders out of a text."""

    def __init__(self, clean: Callable[[str], str], task_names: dict[str, str]) -> None:
        self._clean, self._task_names = clean, task_names
        self._calls: dict[str, Call] = {}
        self._from_user: list[Point] = []
        self._failures: list[Failure] = []
        self._commits: dict[str, None] = {}
        self.files: list[str] = []
        self.worked: list[str] = []
        """The commands that succeeded, but for those that only look."""
        self.tasks: dict[str, str] = {}
        """The status of each item of the to-do list that was touched."""
        self.has_whole_list = self.has_read_the_journal = False

    def see(self, turn: Turn) -> None:
        for call in turn.calls:
            self._calls[call.id] = call
            self.has_read_the_journal |= bool(re.search(r"remanent\S{0,9} ?resume\b", f"{call.name} {call.command}"))
            if call.tasks and not call.name.startswith("Task"):
                kept = {text: status for text, status in self.tasks.items() if status == "completed"}
                self.tasks, self.has_whole_list = kept, True
            for task in call.tasks:
                if (text := self._clean(task.text) or self._task_names.get(task.key, "")) and task.status:
                    self.tasks[text] = task.status
        if answered := self._calls.pop(turn.answers, None):
            self._see_result(answered, turn)

    def _see_result(self, call: Call, result: Turn) -> None:
        if result.failed and (rejected := _REJECTED.match(result.text)):
            if said := self._clean(rejected[1] or "").strip().partition("\n\n")[0]:
                refused = f" (instead of `{commands.shown(self._clean(call.command))}`)" if call.command else ""
                self._from_user.append(Point(f"{BY_USER}{said}{refused}", "decision", bonus=1))
        elif call.name in _ASKING_TOOLS and not result.failed:
            answers = _ANSWER.findall(self._clean(result.text))
            self._from_user += [Point(answered(*each), "decision", bonus=1) for each in answers]
        elif call.name == "TaskCreate" and (number := re.match(r"Task #(\d+)", result.text)):
            self._task_names[number[1]] = self._clean(call.tasks[0].text)
        elif call.files and not result.failed:
            changed = [file for file in map(self._clean, call.files) if not file.startswith(_NOT_WORK)]
            for files in (self.files, *(each.edits for each in self._failures if each.is_current and not each.passed)):
                files += [file for file in changed if file not in files]
        elif call.command and not _NOT_RUN.search(result.text[:300]):
            self._see_command(self._clean(call.command[:20_000]), result)

    def _see_command(self, whole: str, result: Turn) -> None:
        if not result.failed and (message := commands.commit_message(whole)):
            self._commits[message] = None
        if commands.only_looks(command := commands.shown(whole)):
            return
        unresolved = [each for each in self._failures if not each.passed]
        if result.failed or commands.reports_failure(command, result.text):
            errors = commands.error_lines(self._clean(result.text))
            self.worked = [each for each in self.worked if not commands.covers(each, command)]
            for earlier in unresolved:
                if commands.covers(command, earlier.command, is_retry=bool(earlier.edits)):
                    earlier.is_current = False
                    if earlier.errors == errors:
                        self._failures.remove(earlier)
            self._failures.append(Failure(command, errors))
            return
        self.worked.append(command)
        for failure in unresolved:
            if commands.covers(command, failure.command, is_retry=bool(failure.edits) or not failure.is_current):
                failure.passed = command
            elif failure.is_current and not commands.is_check(command):
                failure.steps.append(command)

    @property
    def is_failing(self) -> bool:
        return any(each.is_current and not each.passed and commands.is_check(each.command) for each in self._failures)

    def points(self, told: str) -> Iterator[Point]:
        """`told` is what the session's lines have said so far: a file is named once."""
        yield from self._from_user
        for text, status in self.tasks.items():
            if status in ("completed", "pending", "in_progress"):
                yield Point(text, "task done" if status == "completed" else "task")
        failures = self._failures[-_MOST_FAILURES:]
        fixed = [each for each in failures if each.passed]
        for failure in failures:
            errors = f": {'; '.join(failure.errors)}" if failure.errors else ""
            if failure.passed and (failure.errors or failure.edits):
                fix = remedy(failure.edits, failure.steps, failure.passed)
                is_minor = failure not in fixed[-_FIXES_SHOWN:]
                yield Point(f"`{failure.command}` {FAILED}{errors.rstrip('.')}. {fix}", "fix", bonus=-is_minor)
            elif failure.is_current and not failure.passed and not failure.edits and commands.is_check(failure.command):
                yield Point(f"`{failure.command}` {STILL_FAILS}{errors}", "failing")
            elif not failure.passed:  # changed since and not run again, or no check: it may not matter any more
                yield Point(f"`{failure.command}` {FAILED}{errors}", "failure", bonus=failure is failures[-1])
        checks = list(dict.fromkeys(filter(commands.is_check, self.worked)))
        if files := [file for file in self.files if file not in told]:
            passing = f"; `{checks[-1]}` passed" if checks and not self.is_failing else ""
            yield Point(f"Changed {_listed(files)}{passing}", "files")
        yield from (Point(f"Committed: {message}", "commit") for message in self._commits)


def answered(question: str, answer: str) -> str:
    return f'Asked "{question}", the user said: {answer}'


def _listed(files: list[str]) -> str:
    return ", ".join(files[:_MOST_FILES]) + (f" and {len(files) - _MOST_FILES} more" if files[_MOST_FILES:] else "")
