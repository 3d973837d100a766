"""End-to-end accuracy on LongMemEval: your language model answers through `ask`, and a second one judges.

python benchmarks/accuracy.py DATA_FOLDER LLM [--judge LLM] [--limit N]
"""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import mean

import haystacks
import stores

from remanent import Memory, ModelError
from remanent.models.llm import YES_OR_NO, choose_llm, shape

JUDGING = "Does the response give the expected answer? Other wording is fine; a missing or other answer is not."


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
    data, judge, verdicts = (
        haystacks.load("longmemeval", "report", options.folder)[: options.limit],
        choose_llm(options.judge or options.llm),
        defaultdict(list),
    )
    stores.filled("longmemeval-report", data).close()
    with Memory(stores.CACHE / "longmemeval-report", llm=options.llm, timezone="UTC", background=False) as store:
        for haystack in data:
            [question] = haystack.questions
            try:
                response = store.space(haystack.name).ask(question.text, now=question.asked_at).text
            except ModelError as error:
                response = f"No answer: {error}"
            case = {"question": question.text, "expected": expected[haystack.name], "response": response}
            is_right = judge.ask(JUDGING, case, shape(correct=YES_OR_NO), max_tokens=20)["correct"]
            for group in ("all", question.category):
                verdicts[group].append(is_right)
    for group, each in sorted(verdicts.items()):
        print(f"{group:28} {mean(each):.3f} ({len(each)})")


if __name__ == "__main__":
    main()
