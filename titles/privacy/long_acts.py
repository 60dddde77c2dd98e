"""The forms and previews that are kept for the desk's long acts can name anyone."""

from collections.abc import Callable

from titles.long_act_models import LongAct


def forget_long_acts(scrub: Callable[[str], str]) -> None:
    """Only inside a change. A confirmed act that still waits goes ahead, unless its form names them."""
    waiting = LongAct.objects.filter(state=LongAct.State.WAITING, confirmed=True)
    spared = [one.pk for one in waiting if all(scrub(text) == text for texts in one.data.values() for text in texts)]
    LongAct.objects.exclude(pk__in=spared).drop("Someone was erased in the meantime, and it may have named them.")
    LongAct.objects.update(packed_outcome=None)
