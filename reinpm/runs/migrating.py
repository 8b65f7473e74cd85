"""Turn a run of format 1 into a journal, by giving its answers again."""

from functools import partial

from reinpm.base.errors import ReinError
from reinpm.runs import old_format
from reinpm.runs.journal import Head, Journal, damaged
from reinpm.runs.keeping import described
from reinpm.runs.reviving import kept_program, revive
from reinpm.runs.run import Run
from reinpm.runs.store import Store, unknown
from reinpm.system.durable import remove_durably
from scopes.walks import reachable


def migrate(store: Store, id: str) -> None:
    """In the locked store. The old file stays until the new one is whole."""
    path = store.old_path(id)
    old = old_format.read(path)
    if old is None:
        raise unknown(id)
    bundle = store.bundle_path(old.bundle)
    copies = reachable(
        [kept_program(bundle)], lambda copy: filter(None, (b.copy for b in copy.bindings.values()))
    )
    programs = list(map(described, copies))
    head = Head(old.name, old.project, old.started, None, None, old.bundle, old.inputs, programs)
    run = Run(id, Journal(head, []), partial(revive, bundle, None), store.folder, path)
    try:
        run.begin(old.started)
        for key, value in old.answers.items():
            run.answer(value, key, at=None)
    except (ReinError, KeyError):
        raise damaged(path) from None
    store.create(id, Journal(head, run.moves))
    remove_durably(path)
