"""The languages other than English: the opinions that their starters find, and whether aspects agree with English."""

from collections import defaultdict
from statistics import mean

from benchmarks.quality.data import OPTIONS, Data, trained
from benchmarks.tables import write_columns
from models.analyzer import Analyzer
from models.event import Opinion
from models.languages import LANGUAGES
from models.review import Review
from models.snapshot import load_starter
from trainer.corpus import parse_corpus, shared_parser
from trainer.evaluation.gold import GoldReview, read_gold
from trainer.evaluation.opinions import events_of, score_unprompted
from trainer.reader.other_texts import OTHERS, OtherTexts
from trainer.reader.texts import Texts

_TRAINED_ON, _SURE = 1_000, 0.8


def starters_alone(data: Data) -> None:
    analyzer, columns = Analyzer(load_starter("en"), LANGUAGES), {}
    for lang in OTHERS:
        own, path = OtherTexts(data.folder, lang).set_aside(), data.folder / f"opinions/test/semeval16-{lang}.jsonl.gz"
        scores = score_unprompted(analyzer, own, lang)
        semeval = score_unprompted(analyzer, read_gold(path), lang) if path.exists() else None
        columns[lang] = {
            "100 reviews set aside: found": f"**{scores.found.f1:.3f}**",
            "complaints": f"{scores.complaints.f1:.3f}",
            "exact": f"{scores.exact.f1:.3f}",
            "cue share": f"{scores.cue_share:.3f}",
            "SemEval-16 restaurants: found": f"**{semeval.found.f1:.3f}**" if semeval else "",
            "SemEval-16 restaurants: exact": f"{semeval.exact.f1:.3f}" if semeval else "",
        }
    write_columns("quality.md", "languages", "", columns)


def _surest(analyzer: Analyzer, texts: list[str], lang: str) -> list[Opinion | None]:
    events = events_of(analyzer, [Review(id="parallel", text=text) for text in texts], lang)
    return [max(event.opinions, key=lambda each: each.confidence, default=None) for event in events]


def _pairs(analyzer: Analyzer, english: Texts, sentences: list[GoldReview], lang: str) -> list[tuple[Opinion, Opinion]]:
    """The surest opinions of an original and of its translation, where both have one."""
    originals = _surest(analyzer, english.excerpts([each.id for each in sentences]), "en")
    translations = _surest(analyzer, [each.text for each in sentences], lang)
    return [pair for pair in zip(originals, translations, strict=True) if all(pair)]


def _agreement(pairs: list[tuple[Opinion, Opinion]]) -> float:
    return mean(len({(each.overall, each.aspect and each.aspect.id) for each in pair}) == 1 for pair in pairs)


def same_aspect(data: Data) -> None:
    analyzer, english = Analyzer(load_starter("en"), LANGUAGES), Texts(data.folder)
    parallel = {lang: OtherTexts(data.folder, lang).parallel() for lang in OTHERS}
    by_starter = {lang: _pairs(analyzer, english, own, lang) for lang, own in parallel.items()}
    by_trained = defaultdict(list)
    for name in sorted({each.id.partition(":")[0] for each in parallel[OTHERS[0]]}):
        corpus = parse_corpus(shared_parser("en", None), "en", data.reviews(name)[:_TRAINED_ON])
        analyzer.swap(trained(corpus, OPTIONS))
        for lang, own in parallel.items():
            by_trained[lang] += _pairs(
                analyzer, english, [each for each in own if each.id.startswith(f"{name}:")], lang
            )
    columns = {}
    for lang, pairs in by_starter.items():
        sure = [pair for pair in pairs if pair[0].aspect and pair[0].aspect.score >= _SURE]
        columns[lang] = {
            "an opinion is found in both": f"{len(pairs) / len(parallel[lang]):.0%}",
            "the same aspect, by the starter": f"**{_agreement(pairs):.0%}**",
            f"of those with an English `aspect.score` of {_SURE} or more": f"{_agreement(sure):.0%} of {len(sure)}",
            "the same aspect, by a trained model": f"**{_agreement(by_trained[lang]):.0%}**",
        }
    write_columns("quality.md", "parallel", "", columns)
