"""Give a space the built-in embedder that suits its language, unless the owner chose one."""

from collections.abc import Callable

import numpy as np

from remanent.jobs.embedding import centres_of, switch_space
from remanent.models.encoder import Encoder
from remanent.models.hub import MINILM, MULTILINGUAL
from remanent.search.index.cache import IndexCache
from remanent.store import spaces
from remanent.store.database import Database

# Of a space's passages. They lie far apart, so that no space goes back and forth.
_TO_MULTILINGUAL, _TO_ENGLISH = 0.2, 0.02
_FEWEST = 3  # one pasted letter is not worth a download


def adapt(database: Database, indexes: IndexCache, space: str, encoder: Callable[[str], Encoder]) -> None:
    """The old vectors go only once the new model has been seen to work."""
    with indexes.current(space) as (index, transaction, state):
        if not spaces.follows_language(transaction):
            return
        is_foreign = index.rows["is_foreign"][index.alive]
    foreign = int(np.count_nonzero(is_foreign))
    if state.embedder == MULTILINGUAL:
        wanted = MULTILINGUAL if foreign >= _TO_ENGLISH * len(is_foreign) else MINILM
    else:
        wanted = MULTILINGUAL if foreign >= max(_FEWEST, _TO_MULTILINGUAL * len(is_foreign)) else MINILM
    if wanted != state.embedder:
        (model := encoder(wanted)).prepare()
        centres_of(database, model)
        switch_space(database, space, wanted, only_by_language=True)
