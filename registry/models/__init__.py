from registry.models.events import Event
from registry.models.installation import Installation
from registry.models.jobs import Job
from registry.models.log import Action
from registry.models.organisers import Organiser, Sanction, Suspension
from registry.models.people import Invitation, Person
from registry.models.players import Account, NameWord, Player, Question
from registry.models.results import ColumnMapping, Draft, Original, Submission
from registry.models.rules import RuleChange
from registry.models.series import Series
from registry.models.tokens import Token

__all__ = [
    "Account",
    "Action",
    "ColumnMapping",
    "Draft",
    "Event",
    "Installation",
    "Invitation",
    "Job",
    "NameWord",
    "Organiser",
    "Original",
    "Person",
    "Player",
    "Question",
    "RuleChange",
    "Sanction",
    "Series",
    "Submission",
    "Suspension",
    "Token",
]
