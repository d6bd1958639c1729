"""`pip download` for another machine. Run as `downloader.py MARKERS ARGUMENT...`.

pip takes another platform's tags, but has no option for its markers, which come here as JSON.
"""

import json
import runpy
import sys

from pip._internal.commands import commands_dict
from pip._vendor.packaging import markers

if __name__ == "__main__":
    theirs = {**markers.default_environment(), **json.loads(sys.argv[1])}
    vars(markers)["default_environment"] = theirs.copy
    # Under this name it reads the [install] settings, by which the bot's own packages were found.
    commands_dict["install"] = commands_dict["download"]
    sys.argv[:2] = ["pip", "install"]
    runpy.run_module("pip", run_name="__main__")
