"""The operator's commands. Like the others, each imports its code when it is called."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, BadParameter, Option, Typer

from aspectstream.flags import Config, DataDir, Http, settings_from

if TYPE_CHECKING:
    from aspectstream.client.http import Worker

# One model serves all languages. The flag is taken for scripts from when each had its own.
IgnoredLang = Annotated[str | None, Option(hidden=True)]
Version = Annotated[str, Argument(metavar="VERSION", help="Such as en-3 or en-starter.")]
Positions = Annotated[list[str] | None, Argument(metavar="[POSITION]...", help="As listed. All unless given.")]

_models = Typer(help="List, inspect, edit, pin and roll back models.", no_args_is_help=True, rich_markup_mode=None)
_dead_letters = Typer(help="List, resend and discard dead letters.", no_args_is_help=True, rich_markup_mode=None)


def register(app: Typer) -> None:
    app.add_typer(_models, name="models")
    app.add_typer(_dead_letters, name="dead-letters")
    for command in (retrain, rescore, prefetch, token, schema):
        app.command()(command)


@_models.command("list")
def list_models(http: Http = None, data_dir: DataDir = None, config: Config = None) -> None:
    """Show every version, oldest first."""
    from aspectstream.commands import steering

    steering.list_models(_worker(http, data_dir, config))


@_models.command()
def show(version: Version, http: Http = None, data_dir: DataDir = None, config: Config = None) -> None:
    """Print a version's aspects, themes and changes, as JSON."""
    from aspectstream.commands import steering

    steering.show_model(_worker(http, data_dir, config), version)


@_models.command()
def edit(
    file: Annotated[Path, Argument(metavar="FILE.toml", help="Aspects and themes to declare, rename, merge or hide.")],
    preview: Annotated[bool, Option("--preview", help="Only print what each declaration would catch.")] = False,
    http: Http = None,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Edit the serving model's aspects and themes. Later models inherit the edits."""
    from aspectstream.commands import steering

    (steering.preview if preview else steering.edit)(_worker(http, data_dir, config), file)


@_models.command()
def pin(version: Version, http: Http = None, data_dir: DataDir = None, config: Config = None) -> None:
    """Serve this version, with no retraining until `unpin`."""
    from aspectstream.commands import steering

    steering.pin(_worker(http, data_dir, config), version)


@_models.command()
def rollback(lang: IgnoredLang = None, http: Http = None, data_dir: DataDir = None, config: Config = None) -> None:
    """Pin the version before the serving one."""
    from aspectstream.commands import steering

    steering.roll_back(_worker(http, data_dir, config))


@_models.command()
def unpin(lang: IgnoredLang = None, http: Http = None, data_dir: DataDir = None, config: Config = None) -> None:
    """Let retraining go on from the serving version."""
    from aspectstream.commands import steering

    steering.unpin(_worker(http, data_dir, config))


@_dead_letters.command("list")
def list_dead_letters(
    positions: Positions = None, http: Http = None, data_dir: DataDir = None, config: Config = None
) -> None:
    """Print each unresolved dead letter's position, reason and value, as JSON Lines."""
    from aspectstream.commands import dead_letters

    dead_letters.list_dead_letters(_worker(http, data_dir, config), positions or [])


@_dead_letters.command()
def resend(positions: Positions = None, http: Http = None, data_dir: DataDir = None, config: Config = None) -> None:
    """Give dead letters to the analysis again, under their first revision. Exits 1 if any still fails."""
    from aspectstream.commands import dead_letters

    dead_letters.resolve_dead_letters(_worker(http, data_dir, config), "resend", positions or [])


@_dead_letters.command()
def discard(
    positions: Annotated[list[str] | None, Argument(metavar="[POSITION]...", help="As listed.")] = None,
    every: Annotated[bool, Option("--all", help="Every dead letter.")] = False,
    http: Http = None,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Give up on dead letters, so that they leave the list, the total and in time their topic."""
    if every == bool(positions):
        raise BadParameter("give either positions or --all")
    from aspectstream.commands import dead_letters

    dead_letters.resolve_dead_letters(_worker(http, data_dir, config), "discard", positions or [])


def retrain(lang: IgnoredLang = None, http: Http = None, data_dir: DataDir = None, config: Config = None) -> None:
    """Ask the trainer to retrain now."""
    from aspectstream.commands import steering

    steering.retrain(_worker(http, data_dir, config))


def rescore(http: Http = None, data_dir: DataDir = None, config: Config = None) -> None:
    """Send stored reviews' events again, under the serving model."""
    from aspectstream.commands import steering

    steering.rescore(_worker(http, data_dir, config))


def prefetch(
    servers: Annotated[bool, Option(help="Include the local Kafka and Valkey.")] = True, config: Config = None
) -> None:
    """Download and compile all that first use would."""
    settings = settings_from(config)
    from aspectstream.commands.prefetch import prefetch

    prefetch(settings, servers=servers)


def token(data_dir: DataDir = None, config: Config = None) -> None:
    """Print the token that HTTP needs."""
    from aspectstream.commands.token import print_token

    print_token(settings_from(config, data_dir=data_dir))


def schema(
    of: Annotated[Literal["review", "event", "avro", "openapi"], Argument(metavar="review|event|avro|openapi")],
) -> None:
    """Print the JSON Schema of a review or an event, an event's Avro schema, or the description of HTTP."""
    if of == "openapi":
        from streams.web.openapi import openapi_text

        print(openapi_text(), end="")
    else:
        from streams.schemas import schema_text

        print(schema_text(of), end="")


def _worker(http: str | None, data_dir: Path | None, config: Path | None) -> "Worker":
    from aspectstream.client.http import Worker

    return Worker.find(settings_from(config, data_dir=data_dir), http)
