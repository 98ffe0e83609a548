from aspectstream.batch.study import study_files
from aspectstream.files.reviews import open_reviews
from streams.settings import load_settings


def study(shell, records, *, seed=0, **settings):
    file = open_reviews(shell.folder / shell.write("study.jsonl", records))
    return study_files([file], load_settings(**settings), seed=seed)


def test_counts_take_each_ids_last_version_and_leave_out_deletions_and_other_languages(shell):
    kept = {"id": "1", "text": "The soup was hot and tasty."}
    history = [
        {"id": "1", "text": "The soup was cold."},
        {"id": "2", "text": "A rude waiter."},
        {"id": "3", "text": "A lovely garden.", "lang": "fr"},
        kept,
        kept,
        {"id": "2", "deleted": True},
    ]
    assert study(shell, history).counts == {"soup\thot": 1, "soup\ttasty": 1, "soup\thot\ttasty": 1}


def test_sample_is_bounded_and_seeded_while_counts_cover_the_whole_file(shell, sample):
    whole = study(shell, sample)
    first, again, other = (study(shell, sample, seed=seed, corpus_reviews=50) for seed in (1, 1, 2))
    assert len(first.parsed) == 50
    assert first.parsed == again.parsed != other.parsed
    assert set(first.parsed) & set(whole.parsed[-100:])
    assert first.counts == whole.counts


def test_trained_model_serves_analyze_and_its_version_follows_its_content(shell, sample):
    def version(model):
        (event,) = shell.json_lines("analyze", "one.jsonl", "--model", model)
        assert not event["provisional"]
        return event["model"]

    shell.write("one.jsonl", [{"text": "Good food."}])
    target = {"start": 4, "end": 8, "polarity": "negative"}
    shell.write("labels.jsonl", [{"text": "The soup was lukewarm.", "targets": [target]}])
    halves = shell.write("a.jsonl", sample[:150]), shell.write("b.jsonl", sample[150:])
    shell.output("train", *halves, "--out", "first")
    shell.output("train", *halves, "--out", "second", "--previous", "first", "--labels", "labels.jsonl", "--seed", 1)
    assert version("first") != version("second")
    assert shell.files() == {"one.jsonl", "labels.jsonl", *halves, "first", "second"}
