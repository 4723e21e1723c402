"""`make emulate`: runs AMD machine code on tinygrad's emulator. See docs/portability.md."""
