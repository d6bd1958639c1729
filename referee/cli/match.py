def match() -> None:
    pass
