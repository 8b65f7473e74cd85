"""What a command wants of a scope, and the runs of pnpm that get a project there."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from reinpm.install.project import write_specs
from reinpm.install.scratch import Resolved, npm_spec
from reinpm.pnpm.driver import Pnpm
from scopes.manifest import read_manifest
from scopes.receipt import RECEIPT, committed_files, specs_in


class Plan(NamedTuple):
    """The dependencies that a scope is to have, and how to get there."""

    verb: Literal["install", "uninstall", "update", "restore"]
    subject: str  # what the verb applies to, for messages
    specs: Mapping[str, str]
    fresh: Sequence[Resolved] = ()  # to be resolved anew, whatever the lock file says
    frozen: bool = False

    @property
    def failed(self) -> str:
        return f"cannot {self.verb} {self.subject}"


def carry_out(plan: Plan, project: str, pnpm: Pnpm) -> None:
    """Write the specs and let pnpm follow them.

    pnpm's own `add` and `update` are of no use here: they respell specs, take `node` for the tool,
    and either pass over an alias or move every alias of a package.
    """

    def install(specs: Mapping[str, str]) -> None:
        write_specs(project, specs)
        pnpm.install(project, specs.values(), plan.failed)

    if plan.verb == "restore":
        write_specs(project, plan.specs)
        pnpm.restore(project, plan.specs.values(), plan.failed, plan.frozen)
        return
    fresh = {each.name for each in plan.fresh}
    manifests = (committed_files(folder)[0] for folder in (project, f"{project}/{RECEIPT}"))
    if any(fresh & specs_in(manifest).keys() for manifest in manifests):
        install({name: spec for name, spec in plan.specs.items() if name not in fresh})
    install(plan.specs)
    # pnpm would rather share a version that the scope has than fetch the best one.
    pins = {
        name: npm_spec(name, request.source.identity, version)
        for request, name, _, version in plan.fresh
        if version and read_manifest(f"{project}/node_modules/{name}").version != version
    }
    if pins:
        install({**plan.specs, **pins})
        install(plan.specs)
