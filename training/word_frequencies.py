"""Write the table of common words by which Remanent tells English from other languages, and weighs a query's words.

python training/word_frequencies.py

The figures are Zipf frequencies from wordfreq (Robyn Speer, 2022), whose data is under CC BY-SA 4.0.
"""

import json
from collections import defaultdict

import wordfreq

from remanent.text.language import ENGLISH, TABLE
from remanent.text.words import plain_words

LATIN = "ca cs da de es fi fil fr hu id it lt lv nb nl pl pt ro sh sk sl sv tr vi"
OTHER_SCRIPTS = "ar bg el fa he hi ja ko ru uk zh"
# How many words of each. Other scripts are known by their letters, so only their commonest words matter.
WORDS = {ENGLISH: 6000} | dict.fromkeys(LATIN.split(), 800) | dict.fromkeys(OTHER_SCRIPTS.split(), 300)


def main():
    table = {}
    for language, count in WORDS.items():
        by_level, seen = defaultdict(list), set()
        for word, share in list(wordfreq.get_frequency_dict(language).items())[:count]:
            plain = "".join(plain_words(word))
            if plain.replace("'", "").isalpha() and plain not in seen:
                seen.add(plain)
                by_level[round(wordfreq.freq_to_zipf(share) * 5) / 5].append(plain)
        table[language] = {level: " ".join(sorted(words)) for level, words in by_level.items()}
    TABLE.write_text(json.dumps(table, ensure_ascii=False, indent=0) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
