"""A language model writes an exchange's lines, under the criterion. A line is kept only if a message bears it out."""

import os
import shutil
import subprocess
import tempfile

from remanent.errors import ModelError, ModelUnavailable
from remanent.facts.grounding import find_quote, is_grounded
from remanent.journal.files.criterion import Criterion
from remanent.journal.files.entries import DECIDED, DONE, PENDING, Entry, plain_line
from remanent.journal.install.agents import AGENTS, NESTED
from remanent.journal.selection.exchanges import Exchange
from remanent.journal.selection.points import Point
from remanent.models.llm import LLM, TEXT, WHOLE_NUMBER, list_of, one_of, shape
from remanent.models.llm_providers import choose_llm
from remanent.text.words import term_ids
from remanent.transcripts.privacy import private

_TIMEOUT_SECONDS = 120
_MOST_LINES, _MOST_STANDING = 10, 30
_LONGEST_CRITERION = 8000
_OWN_WORDS = 0.5  # the share of a line's terms that its message must have
_INSTRUCTIONS = """\
You write the hand-over notes for one exchange of a coding session, by this criterion:

{criterion}

Give at most {most} lines, or none if nothing is worth keeping. Each is one sentence that stands alone, and says only
what one message says: "user" or "assistant". "quote" is a few exact words of that message which bear it out.
The roles: "goal", the user's request; "done"; "decision", with its reason; "finding"; "tried", in vain; "open".
"tools" is what is recorded already, and is true whatever the messages claim. Don't repeat it.
"ends" has the numbers of the "standing" lines that the line finishes or replaces."""
_ROLES = ("goal", "done", "decision", "finding", "tried", "open")
_LINE = shape(role=one_of(*_ROLES), text=TEXT, quote=TEXT, ends=list_of(WHOLE_NUMBER))


def headless_llm(agent: str) -> LLM:
    def ask(prompt: str) -> str:
        command = AGENTS[agent].headless
        if not command or not (program := shutil.which(command[0])):
            raise ModelUnavailable(f"No headless command of {agent} is on the PATH. Install without --headless.")
        with tempfile.TemporaryDirectory() as empty:  # away from the project's hooks and instructions
            done = subprocess.run(
                [program, *command[1:]],
                input=prompt.encode(),
                capture_output=True,
                cwd=empty,
                env={**os.environ, NESTED: "1"},
                timeout=_TIMEOUT_SECONDS,
            )
        if done.returncode:
            raise ModelError(f"`{command[0]}` exited with status {done.returncode}. Check that it is signed in.")
        return done.stdout.decode(errors="replace")

    ask.__name__ = agent
    return choose_llm(ask)


def summarise(llm: LLM, criterion: Criterion, exchange: Exchange, standing: list[Entry]) -> list[Point] | None:
    """None if there is nothing to read. Raises `ModelError` if the model gives no usable reply."""
    messages = [each for each in (exchange.prompt, exchange.reply) if each and criterion.censored(each.text)]
    if not messages:
        return None
    lines = [entry for section in (PENDING, DECIDED) for entry in standing if entry.section == section]
    numbered = dict(enumerate(lines[:_MOST_STANDING], 1))
    data = {
        **{message.speaker: criterion.censored(message.text) for message in messages},
        "tools": [point.text for point in exchange.activity.points("") if criterion.allows(point.text)],
        "standing": {number: plain_line(private(entry.text)) for number, entry in numbered.items()},
    }
    instructions = _INSTRUCTIONS.format(criterion=private(criterion.text)[:_LONGEST_CRITERION], most=_MOST_LINES)
    written = llm.ask(instructions, data, shape(lines=list_of(_LINE)), max_tokens=120 * _MOST_LINES)["lines"]
    points = []
    for line in written[:_MOST_LINES]:
        text = private(line["text"].strip())
        terms = term_ids(text)
        for message in messages:
            is_its_own = terms and len(terms & term_ids(message.text)) >= _OWN_WORDS * len(terms)
            if is_its_own and find_quote(line["quote"], message.text) and is_grounded(text, [message.text]):
                point = Point(text, line["role"], message.speaker, message.turn)
                # Hiding work that is still open does the most harm, so the line must at least speak of the item.
                ended = [numbered[number] for number in line["ends"] if number in numbered]
                closes = [each.id for each in ended if point.section in (DONE, DECIDED) and terms & term_ids(each.text)]
                points.append(point._replace(closes=tuple(closes)))
                break
    if written and not points:
        raise ModelError(f"The transcript bears out none of the lines that {llm.name!r} wrote.")
    return points
