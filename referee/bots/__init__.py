"""What a bot is: its name, its `bot.toml`, its sources and its build."""
