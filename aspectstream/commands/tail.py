import sys
from collections.abc import Iterable
from contextlib import closing, suppress
from itertools import count, islice

from aspectstream.client.latest import latest_events
from aspectstream.client.topics import event_poller
from aspectstream.display.console import PlainConsole
from aspectstream.display.events import render_event
from aspectstream.files.records import encode_record
from models.event import Event
from models.review import Deletion
from streams.settings import Settings


def tail(settings: Settings, *, last: int | None, latest: bool, limit: int | None, as_json: bool) -> None:
    if latest:
        with closing(latest_events(settings)) as events:
            _print(islice(events, limit), as_json=as_json)
    else:
        with suppress(KeyboardInterrupt), event_poller(settings, last=last) as poll:
            _print(islice(filter(None, (poll() for _ in count())), limit), as_json=as_json)


def _print(events: Iterable[Event | Deletion], *, as_json: bool) -> None:
    console = PlainConsole()
    for event in events:
        if as_json:
            sys.stdout.buffer.write(encode_record(event) + b"\n")
            sys.stdout.buffer.flush()
        else:
            console.print(render_event(event))
