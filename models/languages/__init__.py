"""A language is a table of data over shared rules. This is the list of tables."""

from models.languages.dutch import DUTCH
from models.languages.english import ENGLISH
from models.languages.french import FRENCH
from models.languages.german import GERMAN
from models.languages.italian import ITALIAN
from models.languages.portuguese import PORTUGUESE
from models.languages.russian import RUSSIAN
from models.languages.spanish import SPANISH
from models.languages.table import Language, Role

__all__ = ["LANGUAGES", "Language", "Role"]

LANGUAGES = {
    language.code: language for language in [ENGLISH, GERMAN, SPANISH, FRENCH, ITALIAN, DUTCH, PORTUGUESE, RUSSIAN]
}
