"""Which language a review is in."""

import re

import pycld2

from models.languages import LANGUAGES
from models.review import Review

_SAMPLE = 500  # characters
_SHORT = 20  # letters, below which the detector is not believed
_NOT_A_WORD = re.compile(r"[\W\d_]+")
UNDETERMINED = "und"


def language_of(review: Review, default: str) -> str:
    """The review's own `lang`, else the detector's answer, else the configured language if the letters allow it."""
    if review.lang and (code := review.lang.strip().lower().replace("_", "-").partition("-")[0]):
        return code
    sample, letters, best = _detect(review.text)
    if best and letters >= _SHORT:
        return best
    for code in (default, *LANGUAGES):
        if code in LANGUAGES and 2 * len(re.findall(LANGUAGES[code].alphabet, sample)) >= letters:
            return code
    return best or UNDETERMINED


def detected_language(text: str) -> str | None:
    """None unless the text leaves no doubt."""
    _, letters, best = _detect(text)
    return best if letters >= _SHORT else None


def _detect(text: str) -> tuple[str, int, str | None]:
    # Google's exports put a translation before or after the original, and it is the part that can be read.
    translation = text.partition("(Translated by Google)")[2].partition("(Original)")[0]
    sample = _NOT_A_WORD.sub(" ", (translation or text)[:_SAMPLE]).lower()
    reliable, _, guesses = pycld2.detect(sample, isPlainText=True)
    best: str = guesses[0][1].partition("-")[0]
    return sample, len(sample) - sample.count(" "), best if reliable and best not in ("un", "xx") else None
