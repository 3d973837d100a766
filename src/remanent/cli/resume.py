"""`remanent resume`. It reads the journal's files and never opens the store."""

import json

from remanent.commands import new_parser, reporting
from remanent.errors import InvalidInput
from remanent.journal.briefing import DEFAULT_BUDGET, brief
from remanent.journal.project import NO_JOURNAL, project_here


@reporting
def main(name: str, arguments: list[str]) -> int:
    parser = new_parser(name, "Print where this project's work stands, open work first.")
    parser.add_argument("topic", nargs="*", help="Only what bears on this")
    parser.add_argument("--budget", type=int, default=DEFAULT_BUDGET, help="In tokens; by default %(default)s")
    options, project = parser.parse_intermixed_args(arguments), project_here()
    topic = " ".join(options.topic).strip()
    briefing = brief(project.folder, topic, options.budget)
    if options.json:
        lines = [entry.as_json() for entry in briefing.entries]
        print(json.dumps({"text": briefing.text, "tokens": briefing.tokens, "lines": lines}))
    elif briefing.text:
        print(briefing.text)
    elif not project.has_journal:
        print(NO_JOURNAL)
    elif options.budget >= DEFAULT_BUDGET or not brief(project.folder, topic).text:
        print("The journal has nothing on that." if topic else "The journal is empty so far.")
    else:
        raise InvalidInput(f"Nothing fits in {options.budget} tokens. Give a larger --budget.")
    return 0
