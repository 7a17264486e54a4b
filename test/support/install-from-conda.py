"""Installs a conda-forge package into a folder, with conda's own library: install-from-conda.py PACKAGE FOLDER."""

import asyncio
import os
import sys

from rattler import VirtualPackage, install, solve


async def main(package, folder):
    records = await solve(["conda-forge"], [package], virtual_packages=VirtualPackage.detect())
    await install(records, folder, show_progress=False)


asyncio.run(main(*sys.argv[1:]))
# The library's threads can crash an interpreter that is shutting down, so it ends without doing that.
os._exit(0)
