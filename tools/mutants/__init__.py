"""`make mutants`: damages copies of impl/'s sources, and requires the suite to notice."""
