"""A ladder: uploaded bots that play each other unattended, with ratings and a web site."""
