"""The platforms on which the libraries can be installed. The build runs this file too, so it imports none of ours."""

import platform

# These are the platforms of onnxruntime's wheels. It publishes no source for pip to compile.
_SUPPORTED = (
    "aspectstream runs on Linux with glibc 2.28 or later, on x86-64 or 64-bit Arm, "
    "and on macOS 14 or later with Apple silicon."
)
WINDOWS_REFUSAL = f"{_SUPPORTED} On Windows, use WSL or the Dockerfile."


def refusal() -> str | None:
    """Why this machine will not do, and what to do about it."""
    system, machine = platform.system(), platform.machine()
    if system == "Windows":
        return WINDOWS_REFUSAL
    if system == "Linux":
        libc, version = platform.libc_ver()
        fits = machine in ("x86_64", "aarch64") and libc == "glibc" and _numbers(version) >= (2, 28)
        found = f"Linux on {machine} with " + (f"glibc {version}" if libc == "glibc" else "no glibc")
    elif system == "Darwin":
        version = platform.mac_ver()[0]
        # A version that cannot be read is no reason to refuse.
        fits = machine == "arm64" and (_numbers(version) or (14,)) >= (14,)
        found = f"macOS {version} on {machine}"
    else:
        fits, found = False, f"{system} on {machine}"
    if fits:
        return None
    return (
        f"{_SUPPORTED} This is {found}, for which some of its libraries have no wheels. "
        "Use the Dockerfile. If you have those libraries from elsewhere, set ASPECTSTREAM_ANY_PLATFORM=1."
    )


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in version.split(".") if part.isdigit())
