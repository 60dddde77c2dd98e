from registry.models.answers import EventAnswer
from registry.models.appearances import Appearance, Participant, ParticipantWord
from registry.models.events import Event
from registry.models.farming import Sign, Withdrawal
from registry.models.installation import Installation
from registry.models.jobs import Job
from registry.models.log import Action
from registry.models.mail import Delivery, Mail
from registry.models.organisers import Application, Organiser, Sanction, Suspension
from registry.models.people import Invitation, Person
from registry.models.platforms import FeedItem, FormerId, Request, RequestKey, RosterLine
from registry.models.players import Account, Ban, Erased, NameWord, Player, Question
from registry.models.queries import Query
from registry.models.results import ColumnMapping, Draft, Original, Submission
from registry.models.rules import RuleChange
from registry.models.series import Series
from registry.models.tokens import Token

__all__ = [
    "Account",
    "Action",
    "Appearance",
    "Application",
    "Ban",
    "ColumnMapping",
    "Delivery",
    "Draft",
    "Erased",
    "Event",
    "EventAnswer",
    "FeedItem",
    "FormerId",
    "Installation",
    "Invitation",
    "Job",
    "Mail",
    "NameWord",
    "Organiser",
    "Original",
    "Participant",
    "ParticipantWord",
    "Person",
    "Player",
    "Query",
    "Question",
    "Request",
    "RequestKey",
    "RosterLine",
    "RuleChange",
    "Sanction",
    "Series",
    "Sign",
    "Submission",
    "Suspension",
    "Token",
    "Withdrawal",
]
