"""An agent that works through a document longer than its window, then answers a question on it.

    python examples/long_document.py report.txt "What does the report recommend?" --model llama3.2 \
        --url http://127.0.0.1:11434/v1

It needs the "openai" extra, and a model that can call tools. Without --url it uses OpenAI and OPENAI_API_KEY.
"""

import argparse
import json
import os
import tempfile
import textwrap
from pathlib import Path

from openai import OpenAI

from remanent import Memory

INSTRUCTIONS = (
    "You are reading a long document in parts, and can't keep it all in view. Save what bears on the question in the "
    "findings block, and other details in the archive. When asked for the answer, search first if you are unsure."
)
MOST_STEPS = 6


def turn(client, model, tiers, message):
    """Let the model use its tools until it has something to say."""
    tiers.thread.add(message)
    for _ in range(MOST_STEPS):
        prompt = tiers.prompt(INSTRUCTIONS)
        messages = [{"role": "system", "content": prompt.system}, *prompt.messages]
        response = client.chat.completions.create(model=model, messages=messages, tools=tiers.tools.definitions())
        reply = response.choices[0].message
        results = tiers.tools.answer(reply)
        tiers.thread.add([reply, *results])
        if not results:
            return reply.content
    return "The model kept calling tools, and gave no answer."


def main():
    parser = argparse.ArgumentParser(description="Answer a question on a document longer than the model's window.")
    parser.add_argument("document", type=Path)
    parser.add_argument("question")
    parser.add_argument("--model", required=True)
    parser.add_argument("--url", help="A server with OpenAI's chat API")
    parser.add_argument("--budget", type=int, default=3000, help="The most tokens in a prompt")
    options = parser.parse_args()
    client = OpenAI(base_url=options.url, api_key="none" if options.url else os.environ.get("OPENAI_API_KEY"))
    content = options.document.read_bytes()
    parts = textwrap.wrap(content.decode(json.detect_encoding(content)), options.budget // 2)
    with tempfile.TemporaryDirectory() as folder, Memory(folder) as memory:
        tiers = memory.tiers("reading", budget=options.budget, blocks={"question": 1000, "findings": 1500})
        tiers.set_block("question", options.question)
        for number, part in enumerate(parts, 1):
            turn(client, options.model, tiers, f"Part {number} of {len(parts)}:\n{part}")
        print(turn(client, options.model, tiers, f"That was all. Now answer: {options.question}"))


if __name__ == "__main__":
    main()
