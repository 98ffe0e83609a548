"""Java, and jars from Maven: with the machine's own tools where it has them, else with conda-forge's."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from aspectstream.local.conda import conda_prefix
from models.cache import FetchError, cached_folder

OLDEST_JAVA = 17

_COPY_DEPENDENCIES = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
_POM = """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>aspectstream</groupId><artifactId>jars</artifactId><version>1</version><packaging>pom</packaging>
  <dependencies>{}</dependencies>
</project>"""
_DEPENDENCY = "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>"


@cache
def java() -> Path:
    found = shutil.which("java")
    if found and _major_version(found) >= OLDEST_JAVA:
        return Path(found)
    return _conda_java_home() / "bin" / "java"


def maven_jars(name: str, artifacts: Sequence[str]) -> Path:
    """The cache's folder `name`, holding each `group:artifact:version` and what it needs at run time."""
    return cached_folder(name, lambda staged: _copy_jars(artifacts, staged))


def _copy_jars(artifacts: Sequence[str], folder: Path) -> None:
    scratch = folder.parent
    (scratch / "pom.xml").write_text(_POM.format("".join(_DEPENDENCY.format(*a.split(":")) for a in artifacts)))
    env = dict(os.environ)
    mvn = shutil.which("mvn")
    if not mvn:
        env["JAVA_HOME"] = str(_conda_java_home())
        mvn = str(_conda_tools() / "bin" / "mvn")
    options = [f"-Dmaven.repo.local={scratch / 'repository'}", f"-DoutputDirectory={folder}", "-DincludeScope=runtime"]
    result = subprocess.run(
        [mvn, "--batch-mode", "--quiet", "--strict-checksums", *options, _COPY_DEPENDENCIES],
        cwd=scratch,
        env=env,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    if result.returncode:
        # Debian's Maven prints colour codes even in batch mode.
        reason = " ".join(re.sub(r"\x1b\[[\d;]*m", "", result.stdout).splitlines()[:3])
        raise FetchError(f"Maven could not fetch {artifacts[0]}: {reason}")


def _major_version(program: str) -> int:
    banner = subprocess.run([program, "-version"], capture_output=True, text=True, errors="replace").stderr
    version = re.search(r'version "(\d+)', banner)
    return int(version[1]) if version else 0


def _conda_tools() -> Path:
    return conda_prefix("openjdk-21-maven", "openjdk 21.*", "maven 3.*")


def _conda_java_home() -> Path:
    return _conda_tools() / "lib" / "jvm"
