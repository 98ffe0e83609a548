"""The code of a language, from whatever an export calls it."""

import re
from functools import lru_cache

_FIRST_WORD = re.compile(r"[^\W\d_]+")


@lru_cache(maxsize=1024)
def code_of(name: str) -> str | None:
    """Two letters where there are such, as "de" for "de_AT", "ger", "deu" or "German". None if it names no language."""
    word = next(iter(_FIRST_WORD.findall(name.lower())), "")
    if len(word) == 2:
        return word
    from iso639 import Lang
    from iso639.exceptions import DeprecatedLanguageValue, InvalidLanguageValue

    try:
        language = Lang(word if len(word) == 3 else word.title())
    except (DeprecatedLanguageValue, InvalidLanguageValue):
        return None
    return None if language.scope() == "Special" else language.pt1 or language.pt3 or None
