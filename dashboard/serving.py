"""Takes the models' descriptions into the file."""

from collections.abc import Sequence

from dashboard.aspects import AspectCodes
from dashboard.profile import Profile
from dashboard.themes import ThemeCodes
from dashboard.transaction import Transaction, to_json
from models.catalog import ModelInfo


def serve_models(writing: Transaction, profiles: Sequence[Profile], history: Sequence[ModelInfo]) -> None:
    writing.count_change()
    writing.sql("DELETE FROM models; DELETE FROM lexicons")
    writing.insert("models", [(place, each.info.lang, to_json(each.info)) for place, each in enumerate(profiles)])
    writing.insert("lexicons", [(each.info.lang, *pair) for each in profiles for pair in each.words.items()])
    serving = [each.info for each in profiles]
    aspects = AspectCodes(writing)
    for info in (*history, *serving):
        aspects.describe(info)
    themes = ThemeCodes(writing, aspects)
    described = set(writing.values("SELECT model FROM model_themes WHERE is_described"))
    for info in (*(each for each in history if each.themes and each.version not in described), *serving):
        themes.describe(info)
    aspects.save(models_changed=True)
    themes.save(models_changed=True)
