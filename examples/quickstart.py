"""Save a conversation: python examples/quickstart.py FOLDER"""

import sys

from remanent import Memory

with Memory(sys.argv[1]) as memory:
    memory.add([{"role": "user", "content": "I live in Lisbon, and I'm allergic to peanuts."}], at="2025-03-01")
    memory.add(
        [
            {"role": "user", "content": "We moved to Ghent last week. Any tips?"},
            {"role": "assistant", "content": "Get a bicycle, and visit the Friday market."},
        ],
        thread="chat",
    )
    memory.flush()
    print(memory.context("Plan my Saturday").text)
