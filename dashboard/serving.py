"""Takes the models' descriptions into the file."""

from collections.abc import Sequence

from dashboard.aspects import AspectCodes
from dashboard.lineages import Lineages
from dashboard.profile import Profile
from dashboard.themes import ThemeCodes
from dashboard.transaction import Transaction, to_json
from models.catalog import ModelInfo, lineage_of


def serve_models(writing: Transaction, profiles: Sequence[Profile], history: Sequence[ModelInfo]) -> None:
    serving = profiles[0].info
    main = lineage_of(serving.version)
    # A former lineage is seen as the model that last served it, which need not be its newest.
    former = {lineage_of(each.version): each for each in history} | Lineages(writing).models
    models = {main: serving} | {lineage: info for lineage, info in former.items() if lineage != main}
    writing.count_change()
    writing.set_note("languages", [each.info.lang for each in profiles])
    writing.sql("DELETE FROM models; DELETE FROM lexicons")
    writing.insert("models", [(place, lineage, to_json(info)) for place, (lineage, info) in enumerate(models.items())])
    writing.insert("lexicons", [(each.info.lang, *pair) for each in profiles for pair in each.words.items()])
    aspects = AspectCodes(writing)
    for info in (*history, *models.values()):
        aspects.describe(info)
    themes = ThemeCodes(writing, aspects)
    described = set(writing.values("SELECT model FROM model_themes WHERE is_described"))
    for info in (*(each for each in history if each.themes and each.version not in described), *models.values()):
        themes.describe(info)
    aspects.save(models_changed=True)
    themes.save(models_changed=True)
