"""The part of a snapshot that the dashboard shows in one language, small enough to pass between processes."""

from collections import defaultdict
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from models.catalog import ModelInfo

if TYPE_CHECKING:
    from models.sentiment.lexicon import Lexicon
    from models.snapshot import Snapshot


class Profile(Struct, frozen=True):
    info: ModelInfo  # its `lang` is that of the words
    words: dict[str, str] = {}  # by aspect, as JSON: its nouns, and its adjectives from the best, near 1, to the worst


def profile_of(model: "Snapshot", lang: str | None = None) -> Profile:
    """By default in its main language."""
    lang = lang or model.lang
    lexicon, shared_ids = _lexicon(model, lang)
    adjectives = {shared_ids.get(id_): scores for id_, scores in lexicon.adjectives.items()}
    nouns: defaultdict[str | None, list[str]] = defaultdict(list)
    for noun, id_ in lexicon.aspect_of_noun.items():
        nouns[shared_ids.get(id_)].append(noun)
    # The description's own nouns may be of any language that it has learned.
    if lang == model.lang and not model.parts:
        nouns.update((each.id, each.nouns) for each in model.info.aspects)

    def words(aspect: str) -> str:
        scores = sorted(adjectives.get(aspect, {}).items(), key=lambda pair: -pair[1])
        rounded = [(word, round(score, 2)) for word, score in scores]
        return msgspec.json.encode({"nouns": nouns[aspect], "adjectives": rounded}).decode()

    return Profile(replace(model.info, lang=lang), {each.id: words(each.id) for each in model.info.aspects})


def _lexicon(model: "Snapshot", lang: str) -> tuple["Lexicon", dict[str, str]]:
    """With the shared id for each of its own. A language that has learned none has its starter's."""
    from models.sharing import adopting_starters
    from models.snapshot import load_starter

    part = model if lang == model.lang else model.parts.get(lang)
    if part and part.sentiment:
        return part.sentiment.lexicon, {each.id: each.id for each in model.info.aspects}
    return load_starter(lang).sentiment.lexicon, adopting_starters(model, [lang]).info.adopted[lang]
