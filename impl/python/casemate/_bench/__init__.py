"""`casemate bench`: times the public API, and checks what it timed."""
