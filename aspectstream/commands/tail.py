import sys
from contextlib import suppress
from itertools import count, islice

from aspectstream.client.topics import event_reader
from aspectstream.display.console import PlainConsole
from aspectstream.display.events import render_event
from aspectstream.files.records import encode_record
from streams.settings import Settings


def tail(settings: Settings, *, last: int | None, limit: int | None, as_json: bool) -> None:
    console = PlainConsole()
    with suppress(KeyboardInterrupt), event_reader(settings, last=last) as poll:
        for event in islice(filter(None, (poll() for _ in count())), limit):
            if as_json:
                sys.stdout.buffer.write(encode_record(event) + b"\n")
                sys.stdout.buffer.flush()
            else:
                console.print(render_event(event))
