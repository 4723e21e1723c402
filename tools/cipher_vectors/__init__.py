"""Makes the `cipher` vectors: Python picks the inputs, and code extracted from Coq answers."""
