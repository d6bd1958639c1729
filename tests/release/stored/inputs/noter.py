from habits import Noter
from spades_sdk import run

run(Noter)
