"""What people have decided about an event's result."""

from collections.abc import Iterable, Sequence

from django.db import models
from django.db.models import Q

from registry.models.events import Event
from registry.models.results import Submission
from registry.models.seats import Spelling
from registry.scoring.doubts import key_of_question
from registry.scoring.ranking import Member


class DecisionQuerySet(models.QuerySet["Decision"]):
    def in_force(self) -> "DecisionQuerySet":
        return self.filter(lifted_at=None)

    def naming(self, spellings: Sequence[Spelling]) -> "DecisionQuerySet":
        """The decisions with any of these spellings in their entrant, or as the one whom they add or identify."""
        in_entrant = Named.objects.filter(spelling__in=spellings).values("decision")
        return self.filter(Q(pk__in=in_entrant) | Q(new__in=spellings))

    def with_people(self) -> list["Decision"]:
        """The decisions, oldest first, each with its `lineup` and its `others`."""
        if not (found := list(self.select_related("new").order_by("pk"))):
            return []
        named = Named.objects.filter(decision__in=self.values("pk")).select_related("spelling")
        lineups: dict[tuple[int, bool], list[Member]] = {}
        for one in named.order_by("pk"):
            lineups.setdefault((one.decision_id, one.other), []).append(one.spelling.member)
        for decision in found:
            decision.lineup = tuple(lineups.get((decision.pk, False), ()))
            decision.others = tuple(lineups.get((decision.pk, True), ()))
        return found


class Decision(models.Model):
    """A mend, a stated fact, an answer or a withdrawal. Whatever posts a result applies all that are in force.

    The secretary's hold for every version of the event. The organiser's belong to the file that they were made on, so
    that nothing counts before it is approved, and are made again on the next file.
    """

    class Verb(models.TextChoices):
        DISQUALIFY = "disqualify"
        REINSTATE = "reinstate"
        ADD = "add"
        FILL_IN = "fill-in"
        IDENTIFY = "identify"
        DISTINCT = "distinct"
        MOVE_UP = "move-up"
        TIE = "tie"
        MOVE_DOWN = "move-down"
        STATE = "state"  # the `topic` is a field of `Stated`; the secretary's `detail` is what it replaced
        ENCODING = "encoding"
        ANSWER = "answer"  # the `topic` is the question's code, and the `detail` its subject
        WITHDRAW = "withdraw"  # it was made on the version that was posted

    OF_A_LOAD = "load"  # the `topic` of a withdrawal that only undoes a load, and so says nothing against the result

    event = models.ForeignKey(Event, models.PROTECT, related_name="decisions")
    made_on = models.ForeignKey(Submission, models.PROTECT, related_name="decisions", db_index=False)
    by_secretary = models.BooleanField()
    verb = models.CharField(max_length=12, choices=Verb)
    people: "models.ManyToManyField[Spelling, Named]" = models.ManyToManyField(
        Spelling, through="Named", related_name="decisions"
    )
    entrant = models.PositiveIntegerField(default=0)  # positions in the file that it was made on
    seat = models.PositiveSmallIntegerField(default=0)
    other_entrant = models.PositiveIntegerField(null=True)  # beside which a move puts it
    new = models.ForeignKey(Spelling, models.PROTECT, null=True, related_name="named_in")  # added, or identified
    topic = models.CharField(max_length=40, blank=True)
    detail = models.TextField(blank=True)
    value = models.TextField(blank=True)
    span = models.ForeignKey("Withdrawal", models.PROTECT, null=True, related_name="decisions")
    made_at = models.DateTimeField()
    made_by = models.CharField(max_length=200)
    lifted_at = models.DateTimeField(null=True)

    objects = DecisionQuerySet.as_manager()
    lineup: tuple[Member, ...] = ()  # its `people`, in order
    others: tuple[Member, ...] = ()  # those of its `other_entrant`

    class Meta:
        indexes = [models.Index(fields=["topic"], condition=Q(verb="answer"), name="answer_by_topic")]


class Named(models.Model):
    """A member of the entrant that a decision is about, in order of key. A pair can have one robot in both seats."""

    decision = models.ForeignKey(Decision, models.CASCADE, related_name="+")
    spelling = models.ForeignKey(Spelling, models.PROTECT, related_name="+")
    other = models.BooleanField(default=False, db_default=False)  # they are of a move's other entrant


def applying_to(source: int | None, decisions: Iterable[Decision]) -> list[Decision]:
    """The decisions of an event that hold for a version made from this file.

    An answer never reaches an earlier file.
    """

    def about_a_later_file(one: Decision) -> bool:
        return one.verb == Decision.Verb.ANSWER and source is not None and one.made_on_id > source

    return [one for one in decisions if one.made_on_id == source or (one.by_secretary and not about_a_later_file(one))]


def answer_key(decision: Decision) -> str:
    """The key of the question that a decision answers, from its people as they are now, so it outlasts a new id."""
    return key_of_question(decision.topic, decision.detail, decision.lineup)
