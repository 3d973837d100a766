"""End-to-end accuracy on LongMemEval: your language model answers through `ask`, and a second one judges.

python benchmarks/accuracy.py DATA_FOLDER LLM [--judge LLM] [--limit N]
"""

import argparse
import random
from collections import defaultdict
from pathlib import Path
from statistics import mean

import haystacks
import stores

from remanent import Memory, ModelError
from remanent.models.llm import YES_OR_NO, shape
from remanent.models.llm_providers import choose_llm

JUDGING = "Does the response give the expected answer? Other wording is fine; a missing or other answer is not."
WRONG = "It was a purple trombone, 73 years ago."


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("llm")
    parser.add_argument("--judge")
    parser.add_argument("--limit", type=int)
    options = parser.parse_args()
    expected = {
        sample["question_id"]: sample["answer"]
        for sample in haystacks.read_json(options.folder / "longmemeval_s_report.json.gz")
    }
    data = haystacks.load("longmemeval", "report", options.folder)
    data = random.Random(1).sample(data, min(options.limit or len(data), len(data)))
    judge, verdicts, controls = choose_llm(options.judge or options.llm), defaultdict(list), []

    def is_right(question, expected, response):
        case = {"question": question, "expected": expected, "response": response}
        return judge.ask(JUDGING, case, shape(correct=YES_OR_NO), max_tokens=20)["correct"]

    stores.filled("longmemeval-report", data).close()
    with Memory(stores.CACHE / "longmemeval-report", llm=options.llm, timezone="UTC", background=False) as store:
        for haystack in data:
            [question] = haystack.questions
            try:
                response = store.space(haystack.name).ask(question.text, now=question.asked_at).text
            except ModelError as error:
                response = f"No answer: {error}"
            verdict = is_right(question.text, expected[haystack.name], response)
            for group in ("all", question.category):
                verdicts[group].append(verdict)
            controls.append(is_right(question.text, expected[haystack.name], WRONG))
    for group, each in sorted(verdicts.items()):
        print(f"{group:28} {mean(each):.3f} ({len(each)})")
    print(f"The judge also passed {sum(controls)} of {len(controls)} answers that were wrong on purpose.")


if __name__ == "__main__":
    main()
