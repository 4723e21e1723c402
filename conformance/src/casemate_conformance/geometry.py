"""A hello's geometry. Features follow from it, so that none can be declared away."""

from .errors import CaseError
from .jsonlines import Object
from .wire import LAYOUTS

BIG_PAGES = "big-pages"
ROOMY = "roomy"  # for the walks through the largest model

# The least that each feature takes.
NEEDS = {
    BIG_PAGES: {"big_page_bytes": 1},
    ROOMY: {"unprotected_pages": 4, "protected_pages": 64, "directory_entries": 5, "channels": 12},
}
FEATURES = frozenset(NEEDS)


def sizes(hello: Object, profile: str) -> dict[str, int]:
    """The fields of `Geometry`, from the hello's object for this profile."""
    given = hello.get(profile)
    found = {}
    for name, span in LAYOUTS["Geometry"].spans.items():
        value = given.get(name) if isinstance(given, dict) else None
        if type(value) is not int or not 0 <= value < 256 ** (span.stop - span.start):
            raise CaseError(f"the hello's {profile}.{name} is {value}; it must be a size")
        found[name] = value
    return found


def features(hello: Object) -> set[str]:
    device = hello.get("device")
    given = device if isinstance(device, dict) else {}
    return {
        feature
        for feature, needs in NEEDS.items()
        if all(type(given.get(name)) is int and given[name] >= needs[name] for name in needs)
    }
