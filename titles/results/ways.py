"""An entrant's way through the parts of an event, in words. `parts/way.html` shows it.

A part's label is a file's name, which can name anyone. So it only chooses among our own words for a stage.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from registry.models import EventPart
from registry.scoring.names import words
from registry.scoring.plan import Method, Plan, plan_from
from registry.scoring.ranking import Step
from registry.scoring.scores import score_value
from registry.templatetags.words import localised, ordinal

_DECIMAL = re.compile(r"[+-]?\d{1,12}\.(\d\d?|\d{4,20}) ?%?")  # 1.234 may be over a thousand
_FINAL = gettext_noop("Final")
_THIRD_PLACE = re.compile(r"\b((third|3rd|3e|troisieme) ?place|bronze|petite finale)\b|季军|铜牌")
# The first that fits a label is taken: many have "final" in them.
_STAGES = {
    gettext_noop("Swiss"): r"\b(swiss|suisse)|瑞士",
    gettext_noop("Round robin"): r"\bround ?robin|循环",
    gettext_noop("Qualifier"): r"\b(qualif|eliminatoire)|预赛",
    gettext_noop("Round of 16"): r"\b(round of 16|last 16|r16|huitiemes?)\b",
    gettext_noop("Quarter-final"): r"\b(quarter ?final|quarts? de finale|qf\d?\b)|四分之一决赛",
    gettext_noop("Semi-final"): r"\b(semi ?final|semis?\d?\b|demi ?finale|sf\d?\b)|半决赛",
    _FINAL: r"\bfinale?s?\d?\b|决赛",
}


class StepShown(NamedTuple):
    """One part of a way."""

    part: str
    place: str
    score: str
    counted: bool


class WayShown(NamedTuple):
    """The context of `parts/way.html`, as `way`."""

    method: str
    steps: list[StepShown]


class Outline(NamedTuple):
    """How an event's parts were combined, and what each is called in the reader's language."""

    method: Method
    best: int
    names: Sequence[str]  # of each part, in order of play. Those of one stage have the same, but for third place

    @property
    def sentence(self) -> str:
        if self.method is Method.STAGES:
            return _(
                "Played in stages. Entrants rank by the last stage that they reached, then by their place in it. "
                "Any score is from that stage."
            )
        if self.method is Method.SESSIONS:
            return _("Played in sessions. Percentages are averaged, weighted by boards. Any other scores are added up.")
        return _(
            "Players rank by the sum of their best scores: %(best)s of %(parts)s. Scores in brackets did not count."
        ) % {"best": min(self.best, len(self.names)), "parts": len(self.names)}


def outlines(made_of: Mapping[int, Any]) -> dict[int, Outline]:
    """The outline of each version that has parts, from its `made_of` and under the same key. At most one query."""
    plans = {key: plan_from(one["plan"]) for key, one in made_of.items() if one}
    staged = {key: made_of[key]["parts"] for key, plan in plans.items() if plan.method is Method.STAGES}
    rows = EventPart.objects.only("key", "label", "file_facts").in_bulk({pk for pks in staged.values() for pk in pks})
    found = {}
    for key, plan in plans.items():
        parts = [rows[pk] for pk in staged.get(key, ())]
        events = {part.key: part.file_facts.get("event", "") for part in parts}
        found[key] = outline_of(plan, {part.key: part.label for part in parts}, events)
    return found


def outline_of(plan: Plan, *labels: Mapping[int, str]) -> Outline:
    """Each of `labels` has a text for each part's key. Where the first does not name a stage, the next may."""
    if plan.method is Method.BEST:
        return Outline(
            plan.method, plan.best, [_("No. %(number)s") % {"number": n + 1} for n in range(len(plan.order))]
        )
    numbers, third = range(1, len(plan.stages) + 1), set[int]()
    if plan.method is Method.SESSIONS:
        names = [_("Session %(number)s") % {"number": number} for number in numbers]
    else:
        last = plan.stages[-1]
        third = {key for key in last if any(_THIRD_PLACE.search(" ".join(words(texts[key]))) for texts in labels)}
        third = third if len(third) < len(last) else set()  # it is played beside a final
        stages = [[key for key in stage if key not in third] for stage in plan.stages]
        each = [_stage_words([[texts[key] for key in stage] for stage in stages]) for texts in labels]
        found = [next(filter(None, names), "") for names in zip(*each, strict=True)]
        known = [name if found.count(name) == 1 else "" for name in found]
        names = [
            _(name) if name else _("Stage %(number)s") % {"number": n} for n, name in zip(numbers, known, strict=True)
        ]
    of_parts = [
        _("Match for third place") if key in third else name
        for name, stage in zip(names, plan.stages, strict=True)
        for key in stage
    ]
    return Outline(plan.method, 0, of_parts)


def _stage_words(stages: Sequence[Sequence[str]]) -> list[str]:
    """Our word for each stage. It is empty unless all of the stage's labels give it. Only the last can be the final."""
    split = [[words(label) for label in labels] for labels in stages]
    in_all = set.intersection(*(set(label) for labels in split for label in labels))  # such as "Swiss Teams"
    found = []
    for labels in split:
        texts = (" ".join(word for word in label if word not in in_all or word == "final") for label in labels)
        each = {next((name for name, sign in _STAGES.items() if re.search(sign, text)), "") for text in texts}
        found.append(each.pop() if len(each) == 1 else "")
    return ["" if name == _FINAL else name for name in found[:-1]] + found[-1:]


def score_shown(score: str) -> str:
    """The score, if it is a number: its cell can hold any remark. A sure decimal point becomes the reader's."""
    if _DECIMAL.fullmatch(score):
        return localised(score)
    return score if len(score) <= 50 and score_value(score) is not None else ""


def way_shown(way: Sequence[Step], outline: Outline | None) -> WayShown | None:
    """The way in words, or None for an event of one file."""
    if not way:
        return None
    names = [outline.names[s.part - 1] if outline else _("Part %(number)s") % {"number": s.part} for s in way]
    seen, steps = Counter[str](), []
    for name, step in zip(names, way, strict=True):
        seen[name] += 1
        part = name
        if names.count(name) > 1:
            part = _("%(stage)s, session %(number)s") % {"stage": name, "number": seen[name]}
        place = ordinal(step.place) if step.place else ""
        steps.append(StepShown(part, place, score_shown(step.score), step.counted))
    return WayShown(outline.method if outline else Method.SESSIONS, steps)
