"""A file in an act that is previewed first: it is kept between the two steps."""

from typing import Any
from uuid import UUID

from django import forms
from django.utils.html import format_html

from registry.desk.acts import ActForm
from registry.models import Draft
from registry.scoring import limits
from titles.results.drafts import start_draft


class FileForm(ActForm):
    """Gives the service the file's bytes as `data`."""

    file = forms.FileField(required=False)
    kept = forms.UUIDField(required=False, widget=forms.HiddenInput)

    def clean(self) -> dict[str, Any]:
        file, kept = self.cleaned_data.pop("file", None), self.cleaned_data.pop("kept", None)
        if file and file.size > limits.FILE_BYTES:
            raise forms.ValidationError(f"This file is over {limits.FILE_BYTES >> 20} MB.")
        draft = start_draft(self.user, None, file.name, file.read()) if file else self._kept(kept)
        if draft is None:
            raise forms.ValidationError("Please choose a file.")
        self.data = self.data.copy()  # type: ignore[attr-defined]
        self.data["kept"] = str(draft.pk)
        # On the bound field, which copied the help text when cleaning began.
        self["file"].help_text = format_html("Using {}, unless you choose another.", draft.file_name)
        return self.cleaned_data | {"data": bytes(draft.data)}

    def _kept(self, pk: UUID | None) -> Draft | None:
        return Draft.objects.filter(pk=pk, user=self.user, organiser=None).first() if pk else None
