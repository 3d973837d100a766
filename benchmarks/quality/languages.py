"""Recall in other languages beside English, and how often an off-topic question gets no episode.

python -m benchmarks quality languages DATA_FOLDER [--split report]
"""

import argparse
from statistics import mean

from benchmarks.common import haystacks, stores
from benchmarks.quality import rewritten


def load(name, language, split, folder):
    if name == "notes":
        return list(haystacks.notes(split, language))
    return [rewritten.sample(folder, split) if language == "en" else rewritten.translated(folder, split, language)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--split", default="report", choices=["tune", "report"])
    options = parser.parse_args()
    for name in ("sample", "notes"):
        for language in ["en"] * (name == "sample") + list(rewritten.LANGUAGES):
            data, recalls, silent = load(name, language, options.split, options.folder), [], []
            with stores.filled(f"{name}-{language}-{options.split}", data) as store:
                for memory, question in ((store.space(h.name), q) for h in data for q in h.questions):
                    if question.evidence:
                        turns = stores.turns_of(memory, memory.recall(question.text, now=question.asked_at))
                        recalls.append(len(question.evidence & set(turns)) / len(question.evidence))
                    elif question.category == "off-topic":
                        hits = memory.context(question.text, now=question.asked_at).hits
                        silent.append(all("standing" in hit.why for hit in hits))
                print(
                    f"{name}, {language}, {memory.status().embedder}: recall@10 {mean(recalls):.3f} ({len(recalls)}); "
                    f"off-topic with nothing recalled {sum(silent)} of {len(silent)}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
