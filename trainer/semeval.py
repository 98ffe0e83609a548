"""Reads labelled reviews from the XML of SemEval-2014, SemEval-2016 and MAMS."""

from pathlib import Path
from xml.etree import ElementTree

import msgspec

from models.review import InvalidReviewError, Review

_BETWEEN_SENTENCES = "\n\n"


def read_semeval(path: Path) -> list[Review]:
    """Where the file has no reviews, each sentence is one."""
    try:
        root = ElementTree.parse(path).getroot()
    except ElementTree.ParseError as error:
        raise InvalidReviewError(f"{path} is not well-formed XML: {error}") from None
    elements = root.findall("Review") or root.findall("sentence")
    if not elements:
        raise InvalidReviewError(f"{path} holds no <Review> or <sentence>, so it is not SemEval XML.")
    reviews = []
    for number, element in enumerate(elements, 1):
        name = element.get("rid") or element.get("id") or str(number)
        try:
            reviews.append(_review(f"{path.stem}:{name}", element))
        except ValueError as error:
            raise InvalidReviewError(f"{path}, review {name}: {error}") from None
    return reviews


def _review(review_id: str, element: ElementTree.Element) -> Review:
    text, targets = "", []
    for sentence in element.iter("sentence"):
        words = sentence.findtext("text") or ""
        for opinion in [*sentence.iter("Opinion"), *sentence.iter("aspectTerm")]:
            start, end = int(opinion.get("from", 0)), int(opinion.get("to", 0))
            implicit = start == end or opinion.get("target") == "NULL"
            targets.append(
                {
                    "start": len(text) + (0 if implicit else start),
                    "end": len(text) + (len(words) if implicit else end),
                    "category": opinion.get("category"),
                    "implicit": implicit,
                    "polarity": opinion.get("polarity"),
                }
            )
        text += words + _BETWEEN_SENTENCES
    return msgspec.convert({"id": review_id, "text": text.removesuffix(_BETWEEN_SENTENCES), "targets": targets}, Review)
