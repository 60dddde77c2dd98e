"""The exception by which a service says that it will not act."""

from collections.abc import Iterable

from registry.scoring.findings import Finding


class Refusal(Exception):
    """We will not do what was asked, and nothing has changed. The message is for the user."""

    def __init__(self, message: str, findings: Iterable[Finding] = (), code: str = "refused") -> None:
        super().__init__(message)
        self.findings = list(findings)
        self.code = code
