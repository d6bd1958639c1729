"""Kills and full disks at random moments, each followed by a resume and a count of what is there.

`run` shares trials out among workers, each in a `machine` of its own. A `trial` breaks one piece of
work from `commands` or `ladders` a few times, at `moments` that follow from the seed.
"""
