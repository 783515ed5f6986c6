"""What every format asks about a conversation: who speaks when, whether to think, and where the images go."""

from __future__ import annotations

from collections.abc import Sequence

from promptglass.go.strings import SPACE
from promptglass.request.types import Message, Think

Messages = Sequence[Message]


def split_leading(messages: Messages, *roles: str) -> tuple[Messages, Messages]:
    """The first message if it has one of the roles, as a list of one or none, and the messages that remain."""
    if messages and messages[0].role in roles:
        return messages[:1], messages[1:]
    return (), messages


def split_roles(messages: Messages, *roles: str) -> tuple[Messages, Messages]:
    """The messages that have one of the roles, and the others."""
    return [m for m in messages if m.role in roles], [m for m in messages if m.role not in roles]


def roles_of(messages: Messages) -> list[str]:
    """The roles and then an empty one, which is what `roles[i - 1]` and `roles[i + 1]` find beyond either end."""
    return [*[message.role for message in messages], ""]


def last_index(messages: Messages, role: str) -> int:
    """Where the role last speaks, or -1."""
    return next((i for i in reversed(range(len(messages))) if messages[i].role == role), -1)


def thinks(think: Think, *, default: bool) -> bool:
    return default if think is None else bool(think)


def place_tags(text: str, numbers: range) -> tuple[str, str]:
    """The tags that find no `[img]` in the text, and the text with the others put in."""
    tags = [f"[img-{number}]" for number in numbers]
    start, *pieces = text.split("[img]", len(tags))
    return "".join(tags[len(pieces) :]), start + "".join(map(str.__add__, tags, pieces))


class ImageTags:
    """Numbers the images (audio too) of the messages that it is given, in that order."""

    def __init__(self) -> None:
        self._count = 0

    def add(self, message: Message, text: str | None = None) -> str:
        """The content, or `text` in its place, with a tag for each image: at each `[img]`, and the rest in front."""
        if text is None:
            text = message.content
        if not message.images:
            return text
        first = self._count
        self._count += len(message.images)
        if "[img-" in text:
            return text
        front, text = place_tags(text, range(first, self._count))
        # Go cannot tell a leading U+FFFD from no character at all.
        if front and text and text[0] not in SPACE and text[0] != "\ufffd":
            return f"{front} {text}"
        return front + text
