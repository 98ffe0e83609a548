"""Reads reviews from a topic that has a format of its own."""

from typing import Any

from dashboard.times import read_time
from models.review import Deletion, InvalidReviewError, Review, decode_fields, review_from_fields
from streams.settings import OWN_SCALE, Settings

# Marks a record in our own format, to which the field mapping does not apply.
OWN_FORMAT = ("aspectstream-format", b"1")


def decode_foreign(raw: bytes, settings: Settings, *, fallback_id: str) -> Review | Deletion:
    if settings.value_format == "text":
        try:
            return review_from_fields({"text": raw.decode()}, fallback_id=fallback_id)
        except UnicodeDecodeError as error:
            raise InvalidReviewError(f"not text in UTF-8: {error.reason} at byte {error.start}") from None
    fields = decode_fields(raw)
    mapped: dict[str, Any] = {name: value_at(fields, path, remove=True) for name, path in settings.fields.items()}
    if settings.value_format == "protobuf":
        _forget_unset(mapped, settings.rating_scale)
        _forget_unset(fields, settings.rating_scale)
    if mapped.get("text", "") is None and not (fields | mapped).get("deleted"):
        raise InvalidReviewError(f"not a valid review: it has no text at {settings.fields['text']}")
    if type(mapped.get("time")) in (int, float):
        mapped["time"] = read_time(mapped["time"]) or str(mapped["time"])
    if "rating" in mapped or settings.rating_scale != OWN_SCALE:
        rating = mapped["rating"] if "rating" in mapped else fields.pop("rating", None)
        mapped["rating"] = None if rating is None else stars(_number(rating), settings.rating_scale)
    return review_from_fields(fields, fallback_id=fallback_id, mapped=mapped)


def _forget_unset(fields: dict[str, Any], scale: tuple[float, float]) -> None:
    """Protobuf gives 0, "" or [] for a field that was not set. Only a rating can mean it, on a scale with a 0."""
    optional = ["id", "item", "time", "lang", "targets", *([] if min(scale) <= 0 <= max(scale) else ["rating"])]
    fields.update({name: None for name in optional if name in fields and not fields[name]})


def stars(rating: float, scale: tuple[float, float]) -> float:
    """The rating on the scale of 1 to 5. `scale` is the worst rating, then the best, which may be the lower."""
    (worst, best), (low, high) = scale, sorted(scale)
    if not low <= rating <= high:
        raise InvalidReviewError(f"not a valid review: its rating is outside the rating_scale, {low:g} to {high:g}")
    scaled = round(1 + 4 * (rating - worst) / (best - worst), 2)
    return int(scaled) if scaled == int(scaled) else scaled


def value_at(holder: Any, path: str, *, remove: bool = False) -> Any:
    """What is at a dotted path, or None. A key that itself holds dots is tried first."""
    if isinstance(holder, dict) and path in holder:
        return holder.pop(path) if remove else holder[path]
    step, dot, rest = path.partition(".")
    if isinstance(holder, dict) and step in holder:
        return value_at(holder[step], rest, remove=remove)
    if isinstance(holder, list) and step.isdecimal() and int(step) < len(holder):
        return value_at(holder[int(step)], rest, remove=remove) if dot else holder[int(step)]
    return None


def _number(rating: Any) -> float:
    try:
        if type(rating) in (int, float, str):
            return float(rating)
    except (ValueError, OverflowError):
        pass
    raise InvalidReviewError("not a valid review: its rating is not a number")
