"""Tables and sentences for people, and CSV for spreadsheets."""
