import sys
from pathlib import Path

SDK = str(Path(__file__).resolve().with_name("sdk.zip"))
sys.path.insert(0, SDK)

import spades_sdk
from habits import Noter

assert spades_sdk.__file__.startswith(SDK)
spades_sdk.run(Noter)
