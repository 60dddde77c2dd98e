"""The registry's models, gathered from a module for each subject."""

from registry.models.claims import Claim, ClaimLink, DeletedSignIn, PlayerSignIn
from registry.models.decisions import Decision, Named
from registry.models.events import Event, Series
from registry.models.farming import Sign, Withdrawal
from registry.models.installation import Installation, NameAndLogo
from registry.models.jobs import Job
from registry.models.loads import Load
from registry.models.log import Action
from registry.models.mail import Delivery, Mail
from registry.models.organisers import Application, Organiser, Sanction, Suspension
from registry.models.own_links import OwnLink
from registry.models.owner import Picture
from registry.models.parts import EventPart, PartSeat
from registry.models.people import Invitation, Person, Token
from registry.models.platforms import FeedItem, FormerId, RequestKey
from registry.models.players import Account, Ban, DetailSource, Erased, NameWord, Player, Question
from registry.models.requests import Request
from registry.models.results import ColumnMapping, Draft, Original, Submission
from registry.models.rules import RuleChange
from registry.models.seats import Seat, Spelling
from registry.models.sign_in_attempts import SignInAttempt
from registry.models.tables import NamedTable

__all__ = [
    "Account",
    "Action",
    "Application",
    "Ban",
    "Claim",
    "ClaimLink",
    "ColumnMapping",
    "Decision",
    "DeletedSignIn",
    "Delivery",
    "DetailSource",
    "Draft",
    "Erased",
    "Event",
    "EventPart",
    "FeedItem",
    "FormerId",
    "Installation",
    "Invitation",
    "Job",
    "Load",
    "Mail",
    "NameAndLogo",
    "NameWord",
    "Named",
    "NamedTable",
    "Organiser",
    "Original",
    "OwnLink",
    "PartSeat",
    "Person",
    "Picture",
    "Player",
    "PlayerSignIn",
    "Question",
    "Request",
    "RequestKey",
    "RuleChange",
    "Sanction",
    "Seat",
    "Series",
    "Sign",
    "SignInAttempt",
    "Spelling",
    "Submission",
    "Suspension",
    "Token",
    "Withdrawal",
]
