from dataclasses import dataclass
from typing import TypeVar

from django.db import models

from registry.desk.pages import Page
from registry.models.people import Power
from titles.desk.previewed import PreviewedAct

M = TypeVar("M", bound=models.Model)


class WizardPage(Page[M]):
    section = "Wizard"
    sees = Power.SEE_WIZARD


@dataclass(frozen=True, kw_only=True)
class WizardAct(PreviewedAct):
    """Its preview shows the service's own result: a summary, and whose MP change."""

    power: Power = Power.WIZARD
    template: str = "wizard/desk_preview.html"
