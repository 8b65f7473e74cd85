"""Keep the client's diagnostics equal to the findings of `rein check`."""

import asyncio
import time
from collections.abc import Iterable

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from reinpm.base.text import escaped
from reinpm.lsp.documents import Documents, path_of
from reinpm.lsp.positions import Positions
from resolver.findings import Finding

# Long enough to read the edits and the request that are already on their way.
_SETTLE_SECONDS = 0.001
_LOOK_SECONDS = 0.5
_MOST_TIME_LOOKING = 0.02

_SEVERITIES = {"fail": types.DiagnosticSeverity.Error, "review": types.DiagnosticSeverity.Warning}


class Publisher:
    """It looks at the disk by itself, since not every client watches files, nor every folder."""

    def __init__(self, server: LanguageServer, documents: Documents) -> None:
        self._server, self._documents = server, documents
        self._shown: dict[str, list[Finding]] = {}
        self._uris: dict[str, str] = {}
        self._edited: set[str] = set()
        self._is_due = False
        self._loop = asyncio.get_running_loop()
        self._loop.call_later(_LOOK_SECONDS, self._keep_looking)

    def soon(self, edited: str | None = None) -> None:
        """Check once for a burst of edits. An `edited` document is answered even if all is well."""
        if edited and (path := path_of(edited)):
            self._edited.add(path)
        if not self._is_due:
            self._is_due = True
            self._loop.call_later(_SETTLE_SECONDS, self._publish)

    def look_at_disk(self) -> None:
        if self._documents.files.refresh():
            self.soon()

    def _keep_looking(self) -> None:
        start = time.process_time()
        try:
            self.look_at_disk()
        finally:
            pause = max(_LOOK_SECONDS, (time.process_time() - start) / _MOST_TIME_LOOKING)
            self._loop.call_later(pause, self._keep_looking)

    def _publish(self) -> None:
        self._is_due = False
        found, shown = self._documents.files.findings(), self._shown
        edited, self._edited, self._shown = self._edited, set(), found
        changed = [path for path in found | shown if found.get(path) != shown.get(path)]
        # The edited ones last, so that their answer tells that the rest has been sent.
        for path in [*(path for path in changed if path not in edited), *edited]:
            self._send(path, found.get(path, ()))

    def _send(self, path: str, findings: Iterable[Finding]) -> None:
        documents, uri = self._documents, self._documents.uri(path)
        if (earlier := self._uris.setdefault(path, uri)) != uri:
            self._server.text_document_publish_diagnostics(
                types.PublishDiagnosticsParams(earlier, [])
            )
            self._uris[path] = uri
        positions = documents.positions(path, documents.text(path))
        version = documents.open[path].version if path in documents.open else None
        diagnostics = [diagnostic(finding, positions) for finding in findings]
        self._server.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(uri, diagnostics, version)
        )


def diagnostic(finding: Finding, positions: Positions) -> types.Diagnostic:
    fault, start = finding.fault, (finding.line, finding.column)
    return types.Diagnostic(
        types.Range(positions.at_column(*start), positions.at_column(*finding.end or start)),
        escaped(f"{fault.message}\nfix: {fault.fix}"),
        severity=_SEVERITIES[finding.level],
        code=fault.rule.id,
        source="rein",
    )
