LAST_TURNS = 2


def writes_turns_apart(template: object) -> bool:
    return False
