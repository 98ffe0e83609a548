"""What a notification says. Items, columns, quotes and the names of aspects and themes all come from reviews."""

from typing import NamedTuple

from dashboard.alerts import Alert
from dashboard.digest import EARLIER_WEEKS, Digest, WeeksTheme
from dashboard.languages import language_name
from streams.notifying.inert import inert

# With these, a message stays under the 2,000 characters that chat services take.
_NAME_LENGTH, _QUOTE_LENGTH = 60, 320


class Notification(NamedTuple):
    title: str
    body: str


REFUSAL_NOTICE = Notification(
    "A message from aspectstream was refused",
    "An alert or a digest could not be sent here, perhaps because of a filter. The dashboard shows what has risen.",
)


def word_alert(alert: Alert) -> Notification:
    recent, earlier = alert.recent, alert.earlier
    if alert.theme:
        title, counted = f"Rising problem: {_named(alert.theme_name or alert.theme)}", "reviews say so"
    else:
        about = f"about {_named(alert.aspect_name)}" if alert.aspect_name else "overall"
        title, counted = f"More complaints {about}", "mentions are negative"
    if alert.language:
        title += f" in {_language(alert.language)} reviews"
    elif alert.column:
        title += f" where {_named(alert.column)} is {_named(alert.value or '')}"
    elif alert.item:
        title += f" for {_named(alert.item)}"
    since = f", since {inert(alert.since[:10], 10)}" if alert.since else ""
    figures = (
        f"{recent.negative:,} of the last {recent.mentions:,} {counted} ({_percent(recent.negative, recent.mentions)})"
        f"{since}. Before, it was {_percent(earlier.negative, earlier.mentions)} of {earlier.mentions:,}."
    )
    quotes = (f"“{inert(each.text, _QUOTE_LENGTH)}”" for each in alert.quotes)
    return Notification(title, "\n\n".join([figures, *quotes]))


def word_digest(digest: Digest) -> Notification:
    def line(theme: WeeksTheme) -> str:
        recent, earlier = theme.recent, theme.earlier
        before = f", was {_percent(earlier.reviews, earlier.of)}" if earlier.of else ""
        return f"• {_named(theme.name)}: {recent.reviews:,} ({_percent(recent.reviews, recent.of)}{before})"

    lists = {"Rising": digest.rising, "Top problems": digest.problems, "Top praise": digest.praise}
    parts = ["\n".join([heading, *map(line, themes)]) for heading, themes in lists.items() if themes]
    closing = f"Shares are of reviews, beside those of the {EARLIER_WEEKS} weeks before." if parts else "No themes."
    title = f"Themes of the week, {digest.first} to {digest.last}"
    reviews = f"Reviews: {sum(digest.reviews.values()):,}"
    if len(digest.reviews) > 1:
        reviews += f" ({', '.join(f'{_language(lang)} {count:,}' for lang, count in digest.reviews.items())})"
    return Notification(title, "\n\n".join([reviews, *parts, closing]))


def _language(code: str) -> str:
    return inert(language_name(code), _NAME_LENGTH)


def _named(name: str) -> str:
    return f"“{inert(name, _NAME_LENGTH)}”"


def _percent(part: int, whole: int) -> str:
    share = part / max(1, whole)
    return f"{share:.1%}" if 0 < share < 0.095 else f"{share:.0%}"
