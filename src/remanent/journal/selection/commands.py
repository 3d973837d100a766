"""What a shell command and its output say: whether it is a check, what it commits, and its error lines."""

import re
import shlex
from contextlib import suppress

from remanent.security.injection import reads_as_an_order
from remanent.text.tokens import clip

_CHECK = re.compile(
    r"\b(?:pytest|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit|ctest|mypy|pyright|tsc|eslint)\b(?![./-])"
    r"|\b(?:ruff|ty|cargo|biome) (?:check|clippy)\b"
    r"|\b(?:go|cargo|npm|pnpm|yarn|bun|mix|dotnet|swift|make|just|mvn|gradlew?|rails|playwright)\b.{0,20}"
    r"\b(?:test|build|lint|typecheck)\b"
)
_INSTALLS = re.compile(r"\b(?:install|add)\b")
_NOT_TESTS = re.compile(r"\b(?:build|lint|typecheck|check|clippy|mypy|pyright|tsc|eslint)\b")
# These fail all the time, by finding nothing.
_LOOKING = re.compile(
    r"(?:grep|rg|ls|cat|find|head|tail|sed|which|test|diff|wc|echo|stat|sleep|true)\b"
    r"|git (?:diff|log|show|status|grep)\b|\["
)
_NOISE = re.compile(r"^(?:cd \S+ *(?:&&|;) *|\w+=\S* +)+| +2>&1.*| +\| *(?:tail|head|grep|tee)\b.*")
_COMMIT_MESSAGE = re.compile(
    r"""\bgit\b[^\n|;&]*? commit\b[^\n]*? -[a-z]*m ?(["'])(?:\$\(cat <<-?\S+\n\s*)?(.+?)(?:\1(?!\w)|\n)"""
)
_REPORTS_FAILURE = re.compile(r"(?m)\b[1-9]\d* (?:failed|failing|failures?)\b|^(?:FAILED|--- FAIL)\b")
# From the most telling to the least.
_ERROR_LINES = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"^(?:E +)?((?:[\w.]+\.)?\w*(?:Error|Exception)\b:.+)",
        r"^E +(assert .+)|^((?:FAILED|--- FAIL:) \S+.*)",
        r"(?i)^(.{0,200}?\b(?:error|fatal|panic)\b(?:\[[\w-]+\]| [A-Z]+\d+)?: \S.*|.*\bERR! .+)",
        r"(?i)^(.{0,200}?\b(?:error|panicked|not found|no such|no module|denied|refused|failed|cannot|timed out)\b.*)",
        r"^(\S+:\d+(?::\d+)?:? .+)",
    )
]
_EXIT_STATUS = re.compile(r"(?i)\W*(?:error: )?exit code:? \d+\W*$")
_COMMAND_LENGTH, _ERROR_TOKENS = 90, 60


def shown(command: str) -> str:
    """Its first line, without what only sets it up or trims its output."""
    return _NOISE.sub("", command.strip().partition("\n")[0]).replace("`", "'")[:_COMMAND_LENGTH].strip()


def only_looks(command: str) -> bool:
    return bool(_LOOKING.match(command))


def is_check(command: str) -> bool:
    return _runner(command) is not None


def _runner(command: str) -> re.Match[str] | None:
    """Not as in `pip install pytest`."""
    parts = re.finditer(r"[^;&|]+", command)
    found = (_CHECK.search(command, *part.span()) for part in parts if not _INSTALLS.search(part[0]))
    return next(filter(None, found), None)


def reports_failure(command: str, output: str) -> bool:
    """A check that is piped into another command exits with that one's status."""
    return is_check(command) and bool(_REPORTS_FAILURE.search(output))


def commit_message(command: str) -> str:
    return found[2] if (found := _COMMIT_MESSAGE.search(command)) else ""


def error_lines(output: str) -> list[str]:
    """The one or two lines by which a person would search for this failure. Never one that reads as an order."""
    lines = (line.strip()[:600] for line in output.splitlines())
    text = "\n".join(line for line in lines if line and not _EXIT_STATUS.match(line))
    for pattern in _ERROR_LINES:
        found = dict.fromkeys(" ".join(match[match.lastindex or 0].split()) for match in pattern.finditer(text))
        if safe := [line for line in found if not reads_as_an_order(line)]:
            return [clip(line, _ERROR_TOKENS) for line in dict.fromkeys([safe[0], safe[-1]])]
    return []


def covers(passed: str, failed: str, *, is_retry: bool = False) -> bool:
    """Whether the command that passed runs all that the other did: the same, or with wider targets.

    After a fix, agents often run only the test that failed; then it `is_retry`, and the same runner is enough.
    """
    runner, other = _runner(passed), _runner(failed)
    if not runner or not other:
        ours, theirs = _targets(passed), _targets(failed)
        # The same work, by another program or in another environment: `python3 x.py` for `python x.py`.
        return not other and bool(theirs) and (ours[-len(theirs) :] == theirs or theirs[1:] == ours[1:] != [])
    wide, narrow = _targets(passed[runner.end() :]), _targets(failed[other.end() :])
    if runner[0] != other[0]:
        return not wide and not _NOT_TESTS.search(f"{runner[0]} {other[0]}")
    return is_retry or not wide or any(word.startswith(target.rstrip("./")) for target in wide for word in narrow)


def _targets(command: str) -> list[str]:
    words = command.split()
    with suppress(ValueError):  # it may be cut off within quotes
        words = shlex.split(command)
    return [word for word in words if not word.startswith("-") and word != "run"]
