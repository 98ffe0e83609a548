"""A review with its parse, as the training corpus stores it, so that nothing is parsed twice."""

from contextlib import suppress

import msgspec
import zstandard
from msgspec import Struct

from models.labels import LabelledOpinion, labelled_opinions
from models.parsing.parse import Parse
from models.review import InvalidReviewError, Review, Target


class ParsedReview(Struct, frozen=True, array_like=True, gc=False):
    id: str
    text: str
    rating: int | float | None
    targets: list[Target]
    tokens: bytes  # records of `models.parsing.parse.TOKEN`
    lemmas: str  # separated by spaces, which no token holds
    opinions: list[LabelledOpinion] = []
    # False if it was stored while each language had its own models, whose ids its categories then are.
    has_shared_ids: bool = False
    time: str | None = None
    item: str | None = None

    def cut(self) -> tuple[bytes, list[str]]:
        """What `Parse.cut` gave."""
        return self.tokens, self.lemmas.split()

    def to_bytes(self) -> bytes:
        return _compress(msgspec.msgpack.encode(self))

    @classmethod
    def from_bytes(cls, raw: bytes) -> "ParsedReview":
        return msgspec.msgpack.decode(_decompress(raw), type=cls)


def parsed_review(review: Review, parse: Parse, position: int) -> ParsedReview:
    tokens, lemmas = parse.cut(position)
    opinions = []
    if "opinions" in review.meta:
        with suppress(InvalidReviewError):  # a label's have been checked, and any other review's mean nothing here
            opinions = labelled_opinions(review)
    targets = review.targets or []
    parsed = (review.id, review.text, review.rating, targets, tokens, " ".join(lemmas), opinions)
    return ParsedReview(*parsed, has_shared_ids=True, time=review.time, item=review.item)


_compress = zstandard.ZstdCompressor(level=1).compress
_decompress = zstandard.ZstdDecompressor().decompress
