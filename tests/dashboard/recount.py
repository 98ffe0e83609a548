"""What the dashboard should say of a history, counted in the plainest way and with none of its code."""

import re
from collections import Counter, defaultdict

from msgspec.structs import replace

from models.event import Event

SIGNS = {"positive": 1, "neutral": 0, "negative": -1}


def latest_events(history):
    latest = {}
    for record in history.records:
        if record.id not in latest or record.revision >= latest[record.id].revision:
            latest[record.id] = record
    return [record for record in latest.values() if isinstance(record, Event)]


def month_of(event):
    return event.time and event.time[:7]


def cell(event, column):
    return "" if event.meta.get(column) is None else str(event.meta[column])


def matches(history, event, filters):
    wanted = defaultdict(list)
    for pair in filters.get("where", ()):
        wanted[pair.partition(":")[0]].append(pair.partition(":")[2])
    month = month_of(event)
    return (
        filters.get("item", event.item) == event.item
        and ("theme" not in filters or filters["theme"] in themes_of(history, event))
        and ("from" not in filters or bool(month and month >= filters["from"]))
        and ("to" not in filters or bool(month and month <= filters["to"]))
        and all(cell(event, column) in values for column, values in wanted.items())
        and all(re.search(rf"\b{word}", event.text.casefold()) for word in filters.get("q", "").casefold().split())
    )


def opinions_of(history, event):
    """(aspect, polarity, theme), corrected. In a history each sentence is unique, and has one opinion at most."""
    said = {}
    for opinion in event.opinions:
        sentence = event.sentences[opinion.sentence]
        aspect = opinion.found_as or (opinion.aspect.id if opinion.aspect else "~" if opinion.overall is False else "_")
        theme = opinion.theme_found_as or (opinion.theme.id if opinion.theme else None)
        said[event.text[sentence.start : sentence.end]] = (aspect, opinion.polarity, theme)
    for fix in history.corrections.values():
        if fix.review == event.id and fix.sentence in event.text:
            aspect, polarity, theme = said.get(fix.sentence, (fix.was.aspect or "_", fix.was.polarity, None))
            now = ("_" if fix.aspect == "overall" else fix.aspect or aspect, fix.polarity or polarity)
            said[fix.sentence] = (*now, theme if now == (aspect, polarity) else None)
    return [each for each in said.values() if each[1] != "none"]


def theme_heir(info, theme_id):
    into = next((each.merged_into for each in info.themes if each.id == theme_id), None)
    return theme_heir(info, into) if into else theme_id


def shown_themes(history):
    """By id, as the serving model describes them, or else the last that had them."""
    info, hidden = history.info, hidden_aspects(history)
    themes = {each.id: replace(each, hidden=False, merged_into=None) for old in history.infos for each in old.themes}
    themes |= {each.id: each for each in info.themes}
    return {
        each.id: each
        for each in themes.values()
        if not (each.hidden or each.merged_into or (each.aspect and info.heir(each.aspect) in hidden))
    }


def themes_of(history, event):
    """Theme to its stars lost, hidden themes included."""
    opinions, stars = opinions_of(history, event), {}
    complaints = sum(polarity == "negative" and aspect != "_" for aspect, polarity, _ in opinions)
    for _, polarity, theme in opinions:
        if heir := theme and theme_heir(history.info, theme):
            lost = (5 - event.rating) / complaints if event.rating and polarity == "negative" else 0
            stars[heir] = stars.get(heir, 0) + lost
    return stars


def recount_themes(history, filters):
    """Theme to its reviews and its stars lost."""
    counts, shown = {}, shown_themes(history)
    for event in chosen_events(history, filters):
        for theme, lost in themes_of(history, event).items():
            reviews, stars = counts.get(theme, (0, 0))
            counts[theme] = (reviews + 1, stars + lost)
    return {theme: (reviews, round(stars, 4)) for theme, (reviews, stars) in counts.items() if theme in shown}


def verdicts_of(history, event):
    """Aspect to polarity, hidden aspects included."""
    leads = Counter()
    for aspect, polarity, _ in opinions_of(history, event):
        leads[history.info.id_map.get(aspect) or aspect] += SIGNS[polarity]
    return {aspect: "positive" if lead > 0 else "negative" if lead else "neutral" for aspect, lead in leads.items()}


def hidden_aspects(history):
    return {each.id for each in history.info.aspects if each.hidden and not each.merged_into}


def chosen_events(history, filters):
    return [event for event in latest_events(history) if event.model and matches(history, event, filters)]


def recount_months(history, filters):
    """Month to a flat Counter, with keys such as "reviews" and ("a1", "negative"). Compare with `flat_months`."""
    months, hidden = defaultdict(Counter), hidden_aspects(history)
    for event in chosen_events(history, filters):
        counts, verdicts = months[month_of(event)], verdicts_of(history, event)
        counts.update(
            ["reviews", ("model", event.model), *(pair for pair in verdicts.items() if pair[0] not in hidden)]
        )
        counts["unhappy"] += sum(SIGNS[polarity] for _, polarity, _ in opinions_of(history, event)) < 0
        if event.rating:
            counts.update(rated=1, stars=event.rating)
            blamed = [aspect for aspect, polarity in verdicts.items() if polarity == "negative" and aspect not in "_~"]
            for aspect in blamed:
                counts["stars_hidden" if aspect in hidden else (aspect, "stars_lost")] += (5 - event.rating) / len(
                    blamed
                )
            counts["stars_unexplained"] += 0 if blamed else 5 - event.rating
    return {month: _rounded(counts) for month, counts in months.items()}


def flat_months(rows):
    """Of the JSON of /api/months."""
    return {
        row["month"]: _rounded(
            {name: value for name, value in row.items() if name not in ("month", "models", "aspects")}
            | {("model", model): count for model, count in row["models"].items()}
            | {(aspect, name): value for aspect, counts in row["aspects"].items() for name, value in counts.items()}
        )
        for row in rows
    }


def recount_items(history, filters, aspect, by=None):
    """As /api/items answers."""
    groups = defaultdict(Counter)
    for event in chosen_events(history, filters if by else {k: v for k, v in filters.items() if k != "item"}):
        if name := cell(event, by) if by else event.item:
            groups[name].update(["reviews", verdicts_of(history, event).get(aspect)])
    rows = [{"item": name} | {key: counts[key] for key in ("reviews", *SIGNS)} for name, counts in groups.items()]
    return sorted(rows, key=lambda row: (-row["reviews"], row["item"]))


def _rounded(counts):
    return {name: round(value, 4) for name, value in counts.items() if round(value, 4)}
