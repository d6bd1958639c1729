"""What a ladder keeps: its database, and the layout of its folder."""
