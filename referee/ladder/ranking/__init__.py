"""Who plays whom, and the ratings that follow."""
