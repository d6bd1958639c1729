"""A run plays a copy of each bot, so that its author may go on editing, building and training.

`mirror` holds the copies, and hands back what the bots write there. A bot may still reach files
outside its copy: `observer` notes those, and `guard` stops the run if one of them changes.
"""
