"""`referee tune`: searching for the options with which a bot wins most."""
