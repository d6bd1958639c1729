def verify() -> None:
    pass


def replay() -> None:
    pass
