"""Check programs, and give the verdict."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from reinpm.analysis.audit import audit
from resolver.binding import Copy
from resolver.findings import Finding, Verdict, verdict_of
from scopes.catalog import Catalog, Program


class Report(NamedTuple):
    verdict: Verdict
    findings: list[Finding]

    def to_json(self) -> dict[str, Any]:
        return {"verdict": self.verdict, "findings": [each.to_json() for each in self.findings]}


def check(catalog: Catalog, programs: Sequence[Program | Copy]) -> Report:
    """Apply every rule to all the files of these programs, and to all that they reach."""
    findings = audit(catalog, programs)
    return Report(verdict_of(findings), findings)
