"""Which features an implementation may lack and still conform."""

from collections.abc import Collection

from . import geometry
from .cases import Case


def is_optional(feature: str) -> bool:
    return feature == geometry.BIG_PAGES or feature.startswith(("tables:", "variant:"))


def lacking(case: Case, features: Collection[str]) -> list[str]:
    return [name for name in case.features if name not in features]
