"""Refuses an unsupported platform at once. Else pip would fail, minutes later, in some library's compiler."""

import os
import runpy
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class PlatformCheck(BuildHookInterface):
    def initialize(self, version, build_data):
        refusal = runpy.run_path(str(Path(self.root, "aspectstream", "platforms.py")))["refusal"]()
        if refusal and not os.environ.get("ASPECTSTREAM_ANY_PLATFORM"):
            raise SystemExit(refusal)
