"""Which languages a file's reviews switch on, and what to say of those that stay off."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, islice

from aspectstream.files.reviews import ReviewFile
from models.cache import FetchError
from models.languages import LANGUAGES
from models.languages.detection import detected_language, language_of
from models.review import Review
from streams.settings import Settings

log = logging.getLogger(__name__)

_MOST_READ = 5_000
# Reviews and their share. Any one of these is enough, and a stray review that is misread reaches none.
_ENOUGH = ((10, 0.003), (3, 0.1), (1, 0.51))
_LANGUAGES_NAMED = 5


def switched_on(files: Sequence[ReviewFile], settings: Settings, learned: Collection[str] = ()) -> list[str]:
    """`settings.lang`, and the others whose pipelines are now at hand: those named, or else those that the files hold.

    One review is enough for a language that the model has `learned`.
    """
    named = "languages" in settings.model_fields_set
    wanted = settings.languages if named else held_by(files, learned)
    others = [lang for lang in dict.fromkeys(wanted) if lang != settings.lang]
    if others and not named:
        log.info("Also reading the reviews in %s. --languages names the languages outright.", ", ".join(others))
    return [settings.lang, *(lang for lang in others if lang in settings.pipelines or _is_fetched(lang))]


def held_by(files: Sequence[ReviewFile], learned: Collection[str] = ()) -> list[str]:
    """By an even sample, in which only reviews that leave no doubt count. The commonest comes first."""
    records = islice(chain(*files), 0, None, sum(file.records for file in files) // _MOST_READ + 1)
    counts = Counter(
        language_of(each, "") if (each.lang or "").strip() else detected_language(each.text)
        for each in records
        if isinstance(each, Review)
    )
    return [
        lang
        for lang, count in counts.most_common()
        if lang in LANGUAGES
        and (lang in learned or any(count >= max(least, share * counts.total()) for least, share in _ENOUGH))
    ]


def about_left_out(reviews: Counter[str], languages: Iterable[str]) -> str:
    """How many there are, and how to have them read beside the `languages` that are on, the main one first."""
    named = ", ".join(f"{lang} {count:,}" for lang, count in reviews.most_common(_LANGUAGES_NAMED))
    remedy = how_to_read(reviews, languages) or f"There are models only of {', '.join(LANGUAGES)}."
    return f"{reviews.total():,} ({named}{', ...' * (len(reviews) > _LANGUAGES_NAMED)}). {remedy}"


def how_to_read(unread: Collection[str], languages: Iterable[str]) -> str | None:
    """None if no language of these can be switched on."""
    (_, *others), available = languages, [lang for lang in LANGUAGES if lang in unread]
    setting = ",".join([*others, *available])
    return f"To read those in {','.join(available)} too, give --languages {setting}." if available else None


def _is_fetched(lang: str) -> bool:
    # Imported here, because with one language the pool's parent never needs spaCy.
    from spacy.util import is_package

    from models.parsing.pipelines import fetch_pipeline
    from models.snapshot import SnapshotError, load_starter

    try:
        load_starter(lang)
        if not is_package(LANGUAGES[lang].pipeline):
            fetch_pipeline(LANGUAGES[lang])
    except (FetchError, SnapshotError) as error:
        log.warning("Going on without %s. %s", lang, error)
        return False
    return True
