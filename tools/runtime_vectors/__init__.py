"""Makes the `runtime` vectors from the TLA+ models with TLC."""
