"""What an image meets: a read-only root, no network, a damaged download, a platform that has no wheels."""

import json
import os
import platform
import subprocess
import sys

import pytest

from aspectstream.local.java import maven_jars
from aspectstream.platforms import refusal
from models.cache import FetchError

# In namespaces of its own: no network, and every mount read-only but for TMPDIR. File modes would not stop root.
SEALED = [
    *("unshare", "--map-root-user", "--mount", "--net", "sh", "-c"),
    "for each in $(findmnt -rno TARGET); do mount -o remount,bind,ro $each 2>/dev/null; done; "
    '! touch probe 2>/dev/null && mount -t tmpfs tmpfs tmp && TMPDIR=$PWD/tmp exec "$@"',
    "sealed",
]
LOOP = """
from models.compilation import compiled, has_compiled
print(compiled(lambda number: number + 1)(1), has_compiled())
"""


@pytest.fixture
def sealed(shell):
    def run(*command, **variables):
        return subprocess.run(
            [*SEALED, *command], cwd=shell.folder, env=shell.env | variables, capture_output=True, text=True
        )

    (shell.folder / "tmp").mkdir()
    if sys.platform != "linux" or run("true").returncode:
        pytest.skip("needs namespaces")
    return run


def test_filled_cache_serves_offline_on_a_read_only_root_and_nothing_is_compiled(shell, sealed):
    reviews = shell.write("in.jsonl", [{"id": "1", "text": "The soup was tasty."}])
    expected = shell.output("analyze", reviews)
    result = sealed(shell.command, "analyze", reviews)
    assert (result.returncode, result.stdout) == (0, expected), result.stderr
    assert json.loads(expected)["opinions"]
    assert "compile" not in result.stderr


def test_loop_that_a_read_only_cache_lacks_is_compiled_with_a_warning(shell, sealed):
    (shell.folder / "loop.py").write_text(LOOP)
    result = sealed(sys.executable, "-P", "loop.py", ASPECTSTREAM_CACHE_DIR=str(shell.folder / "empty"))
    assert result.stdout == "2 False\n", result.stderr
    assert result.stderr.count("aspectstream prefetch") == 1


def test_empty_read_only_cache_is_answered_with_the_command_that_fills_it(shell, sealed):
    reviews = shell.write("in.jsonl", [{"text": "Good."}])
    result = sealed(shell.command, "analyze", reviews, ASPECTSTREAM_CACHE_DIR=str(shell.folder / "empty"))
    assert (result.returncode, "Traceback" in result.stderr) == (1, False)
    assert "filled by `aspectstream prefetch`" in result.stderr


def test_download_that_fails_its_checksum_is_refused(tmp_path, monkeypatch):
    folder = tmp_path / "mirror/org/apache/maven/plugins/maven-dependency-plugin/3.8.1"
    folder.mkdir(parents=True)
    (folder / "maven-dependency-plugin-3.8.1.pom").write_text("<project/>")
    (folder / "maven-dependency-plugin-3.8.1.pom.sha1").write_text("0" * 40)
    mirror = f"<mirror><id>own</id><mirrorOf>*</mirrorOf><url>{(tmp_path / 'mirror').as_uri()}</url></mirror>"
    (tmp_path / ".m2").mkdir()
    (tmp_path / ".m2/settings.xml").write_text(f"<settings><mirrors>{mirror}</mirrors></settings>")
    monkeypatch.setenv("MAVEN_OPTS", f"{os.environ.get('MAVEN_OPTS', '')} -Duser.home={tmp_path}")
    with pytest.raises(FetchError, match="Checksum validation failed"):
        maven_jars("never-fetched", ["org.example:none:1"])


@pytest.mark.parametrize(
    ("system", "machine", "libc", "version", "reason"),
    [
        ("Linux", "x86_64", "glibc", "2.28", None),
        ("Linux", "aarch64", "glibc", "2.41", None),
        ("Darwin", "arm64", "", "14.0", None),
        ("Darwin", "arm64", "", "", None),
        ("Linux", "x86_64", "glibc", "2.9", "with glibc 2.9,"),
        ("Linux", "x86_64", "", "", "no glibc"),
        ("Linux", "s390x", "glibc", "2.36", "on s390x"),
        ("Darwin", "x86_64", "", "15.1", "macOS 15.1 on x86_64"),
        ("Darwin", "arm64", "", "13.6", "macOS 13.6"),
        ("Windows", "AMD64", "", "", "WSL"),
    ],
)
def test_platform_without_wheels_is_refused_by_name(monkeypatch, system, machine, libc, version, reason):
    for name, value in {
        "system": system,
        "machine": machine,
        "libc_ver": (libc, version),
        "mac_ver": [version],
    }.items():
        monkeypatch.setattr(platform, name, lambda value=value: value)
    assert reason in refusal() if reason else refusal() is None
