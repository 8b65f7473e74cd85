"""What a name means: identities, bindings, the closure, findings and verdicts."""
