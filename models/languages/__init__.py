"""A language is a table of data over shared rules. This is the list of tables."""

from models.languages.english import ENGLISH
from models.languages.russian import RUSSIAN
from models.languages.table import Language, Role

__all__ = ["LANGUAGES", "Language", "Role"]

LANGUAGES = {language.code: language for language in [ENGLISH, RUSSIAN]}
