"""Questions, answers and hints, with the attribute names that HintEval programs use."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, asdict, dataclass, field
from typing import Any

from ..text.inputs import as_list, check_text, is_blank


@dataclass
class Metric:
    name: str
    value: float
    metadata: dict[str, Any] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        """HintEval calls this when it stores a data set."""
        return asdict(self)


@dataclass
class _Annotated:
    _: KW_ONLY
    entities: list[Any] = field(default_factory=list)
    metrics: dict[str, Metric] = field(default_factory=dict)
    metadata: dict[str, Any] = field(default_factory=dict)


@dataclass
class Question(_Annotated):
    question: str
    question_type: dict[str, str] = field(default_factory=dict)


@dataclass
class Answer(_Annotated):
    answer: str


@dataclass
class Hint(_Annotated):
    hint: str
    source: str | None = None


@dataclass
class Instance:
    question: Question
    answers: list[Answer]
    hints: list[Hint]
    metadata: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def from_strings(cls, question: str, answers: list[str], hints: list[str]) -> "Instance":
        texts = as_list(answers, "answers"), as_list(hints, "hints")
        return cls(Question(question), list(map(Answer, texts[0])), list(map(Hint, texts[1])))


def check_instances(instances: Iterable[Instance], need_answer: bool) -> list[Instance]:
    """Any objects with these attributes will do, such as HintEval's own."""
    checked = as_list(instances, "instances")
    for number, instance in enumerate(checked):
        where = f"instance {number}"
        if not all(hasattr(instance, name) for name in ("question", "answers", "hints")):
            raise TypeError(f"{where} is a {type(instance).__name__}. Pass a list of Instance.")
        if need_answer and not instance.answers:
            raise ValueError(f"{where} has no answer. Give it answers=[Answer(text)].")
        answers = instance.answers if need_answer else []
        for kind, items in (
            (Question, [instance.question]),
            (Answer, answers),
            (Hint, instance.hints),
        ):
            name = kind.__name__.lower()
            for item in items:
                if not hasattr(item, name):
                    raise TypeError(f"A {name} of {where} is {item!r}. Pass {kind.__name__}(text).")
                if is_blank(check_text(getattr(item, name), f"a {name} of {where}")):
                    raise ValueError(f"A {name} of {where} is empty. Fill it in, or remove it.")
    return checked
