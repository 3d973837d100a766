"""`remanent worker`: run background jobs outside the application's process."""

import argparse
import signal
import sys
import time

from remanent.commands import new_parser, open_memory, prepare_for_one_search, reporting
from remanent.jobs import detached


@reporting
def main(name: str, arguments: list[str]) -> int:
    parser = new_parser(name, "Run the background jobs of every space in a store, until stopped.")
    parser.add_argument("--until-idle", action="store_true", help="Exit when there is nothing left to do")
    parser.add_argument("--alone", action="store_true", help="With --until-idle: exit at once if such a worker runs")
    parser.add_argument("--answer", action="store_true", help=argparse.SUPPRESS)  # as `recall` and the hook start it
    options = parser.parse_args(arguments)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    if options.answer:
        from remanent.cli.answering import answer_until_idle

        prepare_for_one_search()
        answer_until_idle()
        return 0
    with open_memory(options, background=True) as memory:
        engine = memory._scope.engine
        pool = engine.pool.get()
        if options.until_idle:
            if options.alone:
                detached.work_alone(engine.database, pool)
            else:
                pool.work_until_idle()
            return 0
        pool.stay()
        print(f"Working on {engine.database.location}. Stop with Ctrl-C or SIGTERM.", file=sys.stderr)
        while True:
            time.sleep(3600)
