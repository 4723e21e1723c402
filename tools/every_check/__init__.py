"""`make test`: runs every check, goes on after a failure, and ends with one total."""
