"""The findings of a check, and their verdict."""

from typing import TYPE_CHECKING, Any, NamedTuple

from reinpm.base.text import as_json
from resolver.findings import Finding, Verdict, verdict_of

if TYPE_CHECKING:
    from reinpm.analysis.rewritten import Rewritten


class Report(NamedTuple):
    verdict: Verdict
    findings: list[Finding]
    strict: bool = False  # whether a REVIEW counts as a failure
    fixed: "Rewritten | None" = None

    @staticmethod
    def of(findings: list[Finding]) -> "Report":
        return Report(verdict_of(findings), findings)

    @property
    def passed(self) -> bool:
        return self.verdict == "PASS" or (self.verdict == "REVIEW" and not self.strict)

    def to_json(self) -> dict[str, Any]:
        report = {"verdict": self.verdict, "findings": as_json(self.findings)}
        if self.fixed:
            report["fixed"] = as_json(self.fixed)
        return {**report, "passed": self.passed} if self.strict else report
