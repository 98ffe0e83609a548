import re
from pathlib import Path

import streams


def test_only_the_state_package_looks_into_a_state():
    """import-linter keeps the client's types out of the others, but cannot see an attribute."""
    root = Path(streams.__file__).parent
    outside = (path for path in root.rglob("*.py") if path.parent != root / "state")
    assert not [path for path in outside if re.search(r"state(\.labels)?\.(redis|keys)\b", path.read_text())]
