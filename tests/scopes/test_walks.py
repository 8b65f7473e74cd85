"""The graph walks agree with their definitions on small random graphs."""

import random

import pytest

from scopes.walks import backward, components, descend, reachable


@pytest.mark.parametrize("seed", range(40))
def test_walks_agree_with_the_transitive_closure(seed):
    chance = random.Random(seed)
    nodes = range(chance.randint(1, 8))
    edges = {a: [b for b in nodes if chance.random() < 0.2] for a in nodes}
    leads = {(a, a) for a in nodes}
    for _ in nodes:
        leads |= {(a, c) for a, b in leads for c in edges[b]}

    assert sorted(reachable([0], edges.get)) == [b for b in nodes if (0, b) in leads]
    assert {*reachable([0], backward(nodes, edges.get))} == {a for a in nodes if (a, 0) in leads}
    leaders = components(nodes, edges.get)
    together = {(a, b) for a in nodes for b in nodes if leaders[a] == leaders[b]}
    assert together == {(a, b) for a, b in leads if (b, a) in leads}
    finished, closing = descend(nodes, edges.get)
    for a, b in ((c, d) for c in nodes for d in edges[c]):
        assert (finished.index(a) <= finished.index(b)) == ((a, b) in closing)
