"""`make audit`: checks the shipped kernels' machine code. docs/portability.md has the rules."""
