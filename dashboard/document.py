"""Puts the page's files together as one HTML document, which may run its own script and style and nothing else."""

import base64
import gzip
import hashlib
import re
from importlib.resources import files
from string import Template

from msgspec import Struct

_IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w-]+\.js)";\n', re.MULTILINE)
_STYLES = ("base", "layout", "panels", "marks", "tables", "trend", "quotes", "print", "themes")


class Document(Struct, frozen=True):
    html: str
    policy: str


def render_page(data: bytes | None) -> Document:
    """With `data`, a report's JSON, the page works offline. Without, it asks the server that it came from."""
    script, style = "".join(_with_imports("main.js", {}).values()), "".join(_read(f"{each}.css") for each in _STYLES)
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; img-src data:; "
        f"""connect-src {"'none'" if data else "'self'"}; base-uri 'none'; form-action 'none'; """
        "require-trusted-types-for 'script'"
    )
    # Base64 has no character that could end its element, whatever the reviews say.
    packed = base64.b64encode(gzip.compress(data, 6, mtime=0)).decode() if data else ""
    return Document(
        Template(_read("index.html")).substitute(policy=policy, style=style, script=script, data=packed), policy
    )


def _with_imports(name: str, modules: dict[str, str]) -> dict[str, str]:
    """Each module after those that it imports. A file on disk cannot load modules, so they share one scope."""
    if name not in modules:
        source = _read(name)
        for imported in _IMPORT.findall(source):
            _with_imports(imported, modules)
        modules[name] = _IMPORT.sub("", source)
    return modules


def _read(name: str) -> str:
    return (files("dashboard") / "page" / name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
