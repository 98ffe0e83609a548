from aspectstream.errors import CommandError
from aspectstream.local.valkey import saved_url
from streams.settings import Settings
from streams.state.connection import open_state
from streams.state.roles import stored_token


def print_token(settings: Settings) -> None:
    token = settings.token
    if not token:
        url = settings.redis or saved_url(settings.data_dir / "valkey")
        with open_state(settings.model_copy(update={"redis": url})) as state:
            token = stored_token(state)
    if not token:
        raise CommandError("There is no token: none is set, and no worker has listened beyond loopback.")
    print(token)
