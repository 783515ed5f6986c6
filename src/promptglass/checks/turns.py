"""What a template shows of how a reply is written, learnt from two probes of which one continues the other."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from promptglass.texts import common_length

if TYPE_CHECKING:
    from promptglass.checks.subject import Subject
    from promptglass.checks.trial import Trial

TAG = re.compile(r"<[^<>\s]{1,60}>|\[\[?/?[A-Za-z][\w~]{1,40}\]\]?")
"""Anything shaped like a tag. Wider than `markers`, since a template's author may invent any."""

THINK_OPENING = r"(?i)<\|?(?:\w+:)?(?:think|thinking|thought|reasoning)\|?>|\[THINK\]|<\|START_THINKING\|>"


class Reply(NamedTuple):
    """An assistant turn in `trial`'s prompt, from where the model itself would start to write."""

    trial: Trial
    cue: str
    """What follows the question in the prompt that asks for this reply."""
    question_end: int
    start: int
    body_start: int
    body_end: int
    end: int
    """Where the text of the next message starts."""

    @property
    def text(self) -> str:
        return self.trial.prompt[self.start : self.end]

    @property
    def heading(self) -> str:
        """All between the question and the reply's own words or calls."""
        return self.trial.prompt[self.question_end : self.body_start]

    @property
    def written(self) -> str:
        """Up to the end of the reply's own words or calls."""
        return self.trial.prompt[self.start : self.body_end]

    @property
    def closing(self) -> str:
        return self.trial.prompt[self.body_end : self.end]


def shared_length(a: str, b: str) -> int:
    """How far two texts agree, not counting the start of a tag or word in which they part."""
    length = common_length(a, b)
    if length == min(len(a), len(b)):
        return length
    word = r"|\w+" if a[length].isalnum() or b[length].isalnum() else ""
    unfinished = re.search(rf"(?:<[^<>\s]*|\[/?[A-Z_]*{word})\Z", a[max(length - 60, 0) : length])
    return length - len(unfinished[0]) if unfinished else length


def cue_of(trial: Trial) -> str | None:
    """The prompt after its last message's text; None if that text is not in the prompt."""
    body = trial.body_of(trial.messages[-1]) if trial.messages else None
    return trial.prompt[body[1] :] if body else None


def reply_in(subject: Subject, asking: str, answered: str) -> Reply | None:
    """The reply to the probe `asking`, as the probe `answered` shows it. None if either lacks a part of it."""
    before, after = subject.trial(asking), subject.trial(answered)
    cue = cue_of(before) if before else None
    if not (before and after) or cue is None:
        return None
    question, answer, *rest = after.messages[len(before.messages) - 1 :]
    asked, body = after.body_of(question), after.body_of(answer)
    if not (asked and body) or body[0] < asked[1]:
        return None
    following = after.body_of(rest[0]) if rest else None
    end = following[0] if following and following[0] >= body[1] else len(after.prompt)
    start = asked[1] + _prompted_length(cue, after.prompt[asked[1] : body[0]])
    return Reply(after, cue, asked[1], start, *body, end)


def _prompted_length(cue: str, heading: str) -> int:
    """How much of a past reply's heading the cue wrote. Words added to a last question, as /no_think, don't count."""
    tag = TAG.search(cue)
    at = heading.find(tag[0]) if tag else -1
    return at + shared_length(cue[tag.start() :], heading[at:]) if tag and at >= 0 else shared_length(cue, heading)


def is_bare(trial: Trial) -> bool:
    """Whether the prompt is its messages and nothing else."""
    rest = trial.prompt
    for message in trial.messages:
        rest = rest.replace(message.content.strip(), "")
    return not rest.strip()


def lacks_format(subject: Subject) -> bool:
    trial = subject.trial("second-turn")
    return trial is not None and is_bare(trial)
