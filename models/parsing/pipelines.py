"""Finds, or fetches from conda-forge, the spaCy pipeline of a language."""

import asyncio
import hashlib
import json
import logging
import warnings
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language as Pipeline
from spacy.strings import get_string_id

from models.cache import FetchError, cached_folder
from models.languages import Language
from models.parsing.vectors import StoredVectors

log = logging.getLogger(__name__)

_BULK = ("strings", "vectors")


def load_pipeline(language: Language, name_or_path: str | None = None, *, lean: bool = False) -> Pipeline:
    """The pipeline that the user named, else the language's own: installed, cached or fetched.

    If `lean`, the language's own parses the same in less memory, but cannot list the words that it has vectors for.
    """
    lean &= name_or_path is None  # another's components may need what is left out
    if name_or_path is None and spacy.util.is_package(language.pipeline):
        name_or_path = language.pipeline
    with warnings.catch_warnings():
        # W095: the Russian pipeline was trained with an older spaCy, and parses well all the same.
        warnings.filterwarnings("ignore", message=r"\[W095\]")
        unused = ["ner", "senter", *(["lemmatizer"] if language.lemmatizer else []), *(_BULK if lean else [])]
        try:
            pipeline = spacy.load(name_or_path or fetch_pipeline(language), exclude=unused)
        except OSError as error:
            raise FetchError(f"Cannot load the pipeline of {language.code}: {error}") from error
    # spaCy runs either without complaint, and every review would come back with no opinions.
    if pipeline.lang != language.code or not pipeline.has_pipe("parser"):
        raise FetchError(
            f"{name_or_path} is a pipeline of {pipeline.lang} with {', '.join(pipeline.pipe_names) or 'no component'}. "
            f"Under {language.code}, the `pipelines` setting needs one of that language with a parser."
        )
    if language.lemmatizer:
        pipeline.add_pipe("lemmatizer", config={"mode": language.lemmatizer})
    if lean:
        _add_essentials(pipeline)
    return pipeline


def _add_essentials(pipeline: Any) -> None:
    """Of the strings, the labels. The vectors stay on disk."""
    for label in chain(*pipeline.pipe_labels.values(), _edit_strings(pipeline)):
        if isinstance(label, str):  # a trained lemmatizer's are numbers
            pipeline.vocab.strings.add(label)
    if pipeline.config["components"]["tok2vec"]["model"]["embed"]["include_static_vectors"]:
        pipeline.vocab.vectors = StoredVectors(pipeline.path / "vocab")


def _edit_strings(pipeline: Any) -> list[str]:
    """The endings that a trained lemmatizer swaps. It holds only their hashes, so they are picked out once and kept."""
    trees = getattr(dict(pipeline.pipeline).get("lemmatizer"), "trees", None)
    if trees is None:
        return []

    def pick(folder: Path) -> None:
        wanted = {trees[at].get(side) for at in range(len(trees)) for side in ("orig", "subst")}
        strings = json.loads((pipeline.path / "vocab" / "strings.json").read_bytes())
        (folder / "strings.json").write_text(json.dumps([each for each in strings if get_string_id(each) in wanted]))

    folder = cached_folder(f"edits-{hashlib.sha256(trees.to_bytes()).hexdigest()[:16]}", pick, doing="Building")
    return list(json.loads((folder / "strings.json").read_bytes()))


def fetch_pipeline(language: Language) -> Path:
    def download(folder: Path) -> None:
        # On a thread of its own, since the caller may already be inside an event loop.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, _download(language, folder)).result()

    folder = cached_folder(f"{language.pipeline}-{language.pipeline_version}", download)
    return next(folder.glob("site-packages/*/*/config.cfg")).parent


async def _download(language: Language, folder: Path) -> None:
    from rattler import Client, Gateway
    from rattler.package_streaming import download_and_extract

    package = f"spacy-model-{language.pipeline} =={language.pipeline_version}"
    try:
        gateway = Gateway(cache_dir=folder.parent / "index", show_progress=True)
        found = await gateway.query(["conda-forge"], ["noarch"], [package], recursive=False)
        record = next(record for records in found for record in records)
        size, licence = (record.size or 0) / 1e6, language.pipeline_licence
        log.info("Downloading %s from conda-forge: %.0f MB. Its licence is %s.", record.file_name, size, licence)
        await download_and_extract(Client(), record.url, folder, record.sha256)
    except Exception as error:  # py-rattler's errors share no base class
        raise FetchError(
            f"Could not fetch {package} from conda-forge: {error}. "
            "Check the network, or name an installed pipeline or a folder in the `pipelines` setting."
        ) from error
