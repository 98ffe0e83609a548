from aspectstream.errors import CommandError
from aspectstream.local.valkey import saved_url
from streams.settings import Settings
from streams.state.store import Keys, connect


def print_token(settings: Settings) -> None:
    token = settings.token
    if not token:
        url = settings.redis or saved_url(settings.data_dir / "valkey")
        with connect(settings.model_copy(update={"redis": url})) as redis:
            token = (redis.get(Keys(settings.redis_prefix).token) or b"").decode()
    if not token:
        raise CommandError("There is no token: none is set, and no worker has listened beyond loopback.")
    print(token)
