# SPDX-License-Identifier: GPL-2.0-only
"""Debian's packages, from the host's own mirror but without installing them."""

import time
from pathlib import Path

from .cache import CACHE, LAB, call, locked, step
from .errors import LabError

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
LISTS_MAX_AGE_SECONDS = 24 * 3600


def listed(kind: str, area: str = "*") -> list[str]:
    """Return the packages that an area, or all, ask for on the host or the guest."""
    return sorted({name for path in LAB.glob(f"packages/{kind}-{area}.txt")
                   for line in path.read_text().splitlines()
                   for name in line.partition("#")[0].split()})


def host_sources() -> list[tuple[str, str]]:
    """Return the address and suite of each Debian archive that the host uses."""
    rows = call("apt-get", "indextargets", "--format", "$(REPO_URI) $(RELEASE)",
                "Origin: Debian", "Identifier: Packages", "Component: main")
    sources = {(row.split()[0], row.split()[1]) for row in rows.splitlines()}
    if not sources:
        raise LabError("apt knows no Debian archive; run apt-get update")
    return sorted(sources)


class Archive:
    """A private apt state: the host's suites, or the named ones instead."""

    def __init__(self, *suites: str) -> None:
        self.suites = suites
        self.state = CACHE / "-".join(("apt",) + suites)
        self.options = [
            f"-oDir::Etc::SourceList={self.state}/sources.list",
            f"-oDir::Etc::SourceParts={self.state}/empty",
            f"-oDir::State::Lists={self.state}/lists",
            f"-oDir::State::status={self.state}/status",
            f"-oDir::Cache={self.state}",
            f"-oDir::Cache::pkgcache={self.state}/pkgcache.bin",
            "-oAPT::Sandbox::User=root",
            "-oAcquire::Retries=3",
        ]
        with locked(self.state):
            self._update()

    def _sources(self) -> list[tuple[str, str]]:
        sources = host_sources()
        if not self.suites:
            return sources
        mirror = next(address for address, suite in sources
                      if not suite.endswith("-security"))
        return [(mirror, suite) for suite in self.suites]

    def _update(self) -> None:
        updated = self.state / "updated"
        if (updated.exists() and
                time.time() - updated.stat().st_mtime < LISTS_MAX_AGE_SECONDS):
            return
        for folder in ("empty", "lists/partial", "archives/partial"):
            (self.state / folder).mkdir(parents=True, exist_ok=True)
        (self.state / "status").touch()
        (self.state / "sources.list").write_text("".join(
            f"{kind} [signed-by={KEYRING}] {address} {suite} main\n"
            for address, suite in self._sources()
            for kind in ("deb", "deb-src")))
        step("reading Debian's package lists", "apt-get", *self.options,
             "update", "--error-on=any")
        updated.touch()

    def dependencies(self, package: str) -> list[str]:
        lines = call("apt-cache", *self.options, "depends", package)
        return [line.split()[-1] for line in lines.splitlines()
                if line.startswith("  Depends:")]

    def unpack(self, packages: list[str], into: Path) -> None:
        """Put the files of binary packages under a folder."""
        step(f"fetching {', '.join(packages)}", "apt-get", *self.options,
             "download", *packages, cwd=into)
        for deb in into.glob("*.deb"):
            call("dpkg-deb", "--extract", deb, into)
            deb.unlink()

    def unpack_source(self, package: str, into: Path) -> None:
        """Put a source package, with Debian's patches, in into/source."""
        step(f"fetching the source of {package}", "apt-get", *self.options,
             "source", "--download-only", package, cwd=into)
        downloads = list(into.glob(f"{package}_*"))
        call("dpkg-source", "--no-copy", "--extract", next(into.glob("*.dsc")),
             into / "source")
        for download in downloads:
            download.unlink()
