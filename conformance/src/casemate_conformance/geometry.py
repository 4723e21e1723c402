"""The optional features that follow from a device's geometry, so that none can be declared away."""

from .jsonlines import Object

BIG_PAGES = "big-pages"
ROOMY = "roomy"  # for the walks through the largest model

# The least that each feature takes.
NEEDS = {
    BIG_PAGES: {"big_page_bytes": 1},
    ROOMY: {"unprotected_pages": 4, "protected_pages": 64, "directory_entries": 5, "channels": 12},
}
FEATURES = frozenset(NEEDS)


def features(hello: Object) -> set[str]:
    device = hello.get("device")
    sizes = device if isinstance(device, dict) else {}
    return {
        feature
        for feature, needs in NEEDS.items()
        if all(type(sizes.get(name)) is int and sizes[name] >= needs[name] for name in needs)
    }
