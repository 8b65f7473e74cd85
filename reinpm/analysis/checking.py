"""The findings of a check, and their verdict."""

from typing import Any, NamedTuple

from resolver.findings import Finding, Verdict, verdict_of


class Report(NamedTuple):
    verdict: Verdict
    findings: list[Finding]
    strict: bool = False  # whether a REVIEW counts as a failure

    @staticmethod
    def of(findings: list[Finding]) -> "Report":
        return Report(verdict_of(findings), findings)

    @property
    def passed(self) -> bool:
        return self.verdict == "PASS" or (self.verdict == "REVIEW" and not self.strict)

    def to_json(self) -> dict[str, Any]:
        report = {"verdict": self.verdict, "findings": [each.to_json() for each in self.findings]}
        return {**report, "passed": self.passed} if self.strict else report
