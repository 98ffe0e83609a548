"""Tells the columns of `meta` that say who wrote a review. Reports and alerts are passed around, so they omit them."""

import re

from dashboard.search import folded
from dashboard.transaction import Transaction

# In the languages that can be switched on, as `folded` gives them.
_WRITER = (
    "author|reviewer|user|customer|client|autor|verfasser|rezensent|bewerter|(?:be)?nutzer|kunden?|kaufer|cliente|"
    "usuario|utilizador|comprador|avaliador|auteur|utilisateur|acheteur|autore|recensore|utente|schrijver|beoordelaar|"
    "klant|gebruiker|автора?|пользовател[ья]|клиента?|покупател[ья]"
)
_VISITOR = "guest|member|patient|buyer|profile|gast|mitglied|huesped|hospede|ospite|paciente|membre|гостя"
_NAME = "name|nombre|nome?|naam|имя"
_DETAIL = f"{_NAME}|id|login|handle|url|phone|address|ip|nummer|nr|numero|codice|identifiant|номер"
_OF = "(?:s|d|d[aeiou]|del|dell[ao]?|dela)?"  # "Nom de l'auteur", "gebruikersnaam"
_PERSONAL = re.compile(
    f"{_WRITER}|(?:{_WRITER}|{_VISITOR}){_OF}(?:{_DETAIL})|(?:{_DETAIL}){_OF}(?:{_WRITER}|{_VISITOR})"
    f"|(?:first|last|full|sur|nick|screen|display|vor|nach|voor|achter|pre|cog|sobre)(?:{_NAME})"
    "|apellidos?|apelido|pseudo|фамилия|фио|логин|.*(?:phonenumber|telephone|telefonnummer|ipaddress)|ip"
)
_CONTACT = r"[^\s@]@[^\s@]+\.\pL{2}|^\+[0-9][0-9 ()-]{7,}$"  # an e-mail address or a telephone number


def is_personal(reading: Transaction, column: str) -> bool:
    steps = [re.sub(r"[\W\d_]", "", step) for step in folded(column).split(".")]
    # A bare "name" may be the writer's, but "app.name" is not.
    if re.fullmatch(_NAME, "".join(steps)):
        return True
    if any(_PERSONAL.fullmatch("".join(steps[first:])) for first in range(len(steps))):
        return True
    query = "SELECT 1 FROM cells WHERE name = $column AND regexp_matches(value, $contact) LIMIT 1"
    return bool(reading.value(query, column=column, contact=_CONTACT))
