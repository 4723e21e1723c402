"""`make mutants`: damages a copy of impl/ and requires the conformance suite to notice."""
