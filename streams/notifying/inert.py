"""Makes text that strangers wrote safe to post. Services share no way of escaping, so nothing active is left in it."""

import re
import unicodedata

_LOOK_ALIKES = str.maketrans("<>@#*_~`[]{}|\\", "‹›＠＃∗＿∼ˋ⟦⟧❴❵¦⧵")
# A space after each of these breaks what it begins, and the text still reads well.
_OPENINGS = re.compile(
    r"""[.。．｡](?=[^\W\d])         # a host name
    | \d\.\d+\.(?=\d+\.\d)         # an IP address
    | (?<!\d):(?=\S) | :(?=[^\d\s])  # a scheme or an :emoji:, but not 9:30
    | (?<!\w)/(?=\w)               # a bot's command, or a host after //
    | &(?=\w+;)                    # an entity
    | \$(?=[^\W\d])                # a formula or a ticker
    """,
    re.VERBOSE,
)


def inert(text: str, longest: int) -> str:
    """One line with no mention, markup or link. Put it after words of your own, since a line's start can be markup."""
    # Controls, and the invisible marks that reorder text or could hide an opening.
    visible = "".join(each for each in text if each.isspace() or unicodedata.category(each) not in ("Cc", "Cf", "Cs"))
    line = _OPENINGS.sub(r"\g<0> ", " ".join(visible.split()).translate(_LOOK_ALIKES))
    return line if len(line) <= longest else f"{line[: longest - 1]}…"
