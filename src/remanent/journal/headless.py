"""The user's own agent as a language model, for those who opt in."""

import os
import shutil
import subprocess
import tempfile

from remanent.errors import ModelError, ModelUnavailable
from remanent.journal.agents import AGENTS, NESTED
from remanent.models.llm import LLM, choose_llm

_TIMEOUT_SECONDS = 120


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
