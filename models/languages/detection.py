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
    sample = _NOT_A_WORD.sub(" ", review.text[:_SAMPLE]).lower()
    letters = len(sample) - sample.count(" ")
    reliable, _, guesses = pycld2.detect(sample, isPlainText=True)
    best: str = guesses[0][1].partition("-")[0]
    reliable = reliable and best not in ("un", "xx")
    if reliable and letters >= _SHORT:
        return best
    for code in (default, *LANGUAGES):
        if code in LANGUAGES and 2 * len(re.findall(LANGUAGES[code].alphabet, sample)) >= letters:
            return code
    return best if reliable else UNDETERMINED
