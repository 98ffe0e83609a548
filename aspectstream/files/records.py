"""Reviews, events and deletions as the JSON that other programs read."""

import msgspec

from models.event import Event
from models.review import Deletion, Review


def encode_record(record: Review | Event | Deletion) -> bytes:
    match record:
        case Deletion():
            return msgspec.json.encode({"id": record.id, "deleted": True})
        case Review():
            own = {name: value for name, value in msgspec.structs.asdict(record).items() if value is not None}
            del own["meta"]
            return msgspec.json.encode(own | record.meta)
        case Event():
            return msgspec.json.encode(record)
