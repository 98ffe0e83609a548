import json

import pytest

from aspectstream.batch.pool import AnalyzerRecipe, Pool
from aspectstream.batch.study import study_reviews
from aspectstream.files.reviews import live_reviews, open_reviews
from models.snapshot import Snapshot
from tests.reviews import sample_model

GOLD = """<sentences><sentence id="1"><text>The soup was awful.</text>
<aspectTerms><aspectTerm term="soup" polarity="negative" from="4" to="8"/></aspectTerms></sentence>
<sentence id="2"><text>The wine was lovely.</text>
<aspectTerms><aspectTerm term="wine" polarity="negative" from="4" to="8"/></aspectTerms></sentence></sentences>"""


@pytest.fixture(scope="module")
def pool():
    return Pool(AnalyzerRecipe(default_lang="en", pipelines={}), jobs=1)


def study(shell, pool, records, *, seed=0, keep=1_000):
    file = open_reviews(shell.folder / shell.write("study.jsonl", records))
    return study_reviews(pool, live_reviews([file]), ["en"], total=file.records, keep=keep, seed=seed)[0]["en"]


def test_counts_take_each_ids_last_version_and_leave_out_deletions_and_other_languages(shell, pool):
    kept = {"id": "1", "text": "The soup was hot and tasty."}
    history = [
        {"id": "1", "text": "The soup was cold."},
        {"id": "2", "text": "A rude waiter."},
        {"id": "3", "text": "A lovely garden.", "lang": "fr"},
        kept,
        kept,
        {"id": "2", "deleted": True},
    ]
    assert study(shell, pool, history).counts == {"soup\thot": 1, "soup\ttasty": 1, "soup\thot\ttasty": 1}


def test_sample_is_bounded_and_seeded_while_counts_cover_the_whole_file(shell, pool, sample):
    whole = study(shell, pool, sample)
    first, again, other = (study(shell, pool, sample, seed=seed, keep=50) for seed in (1, 1, 2))
    assert len(first.parsed.kept) == 50
    assert first.parsed.kept == again.parsed.kept != other.parsed.kept
    assert set(first.parsed.kept) & set(whole.parsed.kept[-100:])
    assert first.counts == whole.counts


@pytest.mark.slow
def test_trained_model_follows_its_flags_and_serves_analyze(shell, sample):
    (shell.folder / "labels.xml").write_text(GOLD)
    (shell.folder / "aspects.toml").write_text('[declare]\nsweets = ["dessert", "cake", "pie"]')
    (shell.folder / "seeds.toml").write_text('positive = ["good", "fresh"]\nnegative = ["bad", "cold"]')
    flags = ("--labels", "labels.xml", "--aspects", "aspects.toml", "--seeds", "seeds.toml", "--previous", "first")
    halves = shell.write("a.jsonl", sample[:150]), shell.write("b.jsonl", sample[150:])
    (shell.folder / "first").write_bytes(sample_model().to_bytes())
    shell.output("train", *halves, "--out", "second", *flags, "--seed", 1)
    first, second = (Snapshot.from_bytes((shell.folder / name).read_bytes()) for name in ("first", "second"))
    assert second.info.previous == first.version
    assert second.version.startswith("en-file-")
    assert (first.info.labels, second.info.labels > 0) == (0, True)
    assert "sweets" in {aspect.name for aspect in second.info.aspects}

    (event,) = shell.json_lines("analyze", shell.write("one.jsonl", [{"text": "Good food."}]), "--model", "second")
    assert (event["model"], event["provisional"]) == (second.version, False)
    assert shell.files() == {"one.jsonl", "labels.xml", "aspects.toml", "seeds.toml", *halves, "first", "second"}


def test_evaluate_prints_the_share_of_labels_that_the_model_agrees_with(shell):
    (shell.folder / "gold.xml").write_text(GOLD)
    scores = json.loads(shell.output("evaluate", "gold.xml", "--model", "starter"))
    assert (scores["model"], scores["polarity"]["accuracy"]) == ("en-starter", 0.5)


def test_evaluate_scores_marked_opinions_without_being_told_where_they_are(shell):
    def marked(text, *opinions):
        return {
            "text": text,
            "opinions": [dict(zip(("target", "cue", "polarity"), each, strict=True)) for each in opinions],
        }

    reviews = [
        marked("The soup was delicious.", ([4, 8], [13, 22], "positive")),
        marked("The waiter was rude.", ([0, 10], [15, 19], "negative")),
        marked("The view was awful.", ([4, 8], [13, 18], "positive")),
        marked("We came on Monday.", (None, [3, 7], "negative")),
    ]
    scores = json.loads(shell.output("evaluate", shell.write("gold.jsonl", reviews), "--model", "starter"))

    assert (scores["found"]["precision"], scores["found"]["recall"]) == (2 / 3, 2 / 4)
    assert (scores["complaints"]["f1"], scores["exact"]["precision"]) == (1 / 2, 1 / 3)

    wrong = shell.write("wrong.jsonl", [marked("Good.", (None, [0, 9], "positive"))])
    assert "0-9 is not a span" in shell.run("evaluate", wrong, "--model", "starter").stderr


def test_strict_taxonomy_with_no_aspect_is_refused_before_any_review_is_read(shell):
    (shell.folder / "aspects.toml").write_text("strict = true")
    assert "With strict" in shell.error("train", "absent.jsonl", "--out", "model", "--aspects", "aspects.toml")


def test_train_and_analyze_read_the_aspects_file_that_the_settings_name(shell, sample):
    (shell.folder / "settings.toml").write_text('aspects = "absent.toml"')
    for command in (("train", "--out", "model"), ("analyze",)):
        error = shell.error(*command, shell.write("a.jsonl", sample[:250]), "--config", "settings.toml")
        assert "Cannot read the aspects file absent.toml" in error
