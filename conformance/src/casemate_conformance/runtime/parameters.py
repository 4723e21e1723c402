"""The hello's `runtime` object, and what the suite needs of it."""

from ..errors import CaseError
from ..geometry import sizes
from ..jsonlines import Object
from ..session import reply_int


def parameters(hello: Object) -> tuple[dict[str, int], int]:
    """The geometry of the device that the runner is to play, and `long_bytes`."""
    geometry = sizes(hello, "runtime")
    long_bytes, pages = reply_int(hello["runtime"], "long_bytes"), geometry["protected_pages"]
    page, big = geometry["page_bytes"], geometry["big_page_bytes"]
    space = geometry["directory_entries"] * geometry["table_entries"]
    needs = {
        "page_bytes of at least 4096": page >= 4096,
        "big_page_bytes of 0, or of two or more whole pages": big != page and not big % (page or 1),
        "long_bytes of more than a page, and at most 16 MiB": page < long_bytes <= 16 << 20,
        "protected pages for 16 times long_bytes": pages * page >= 16 * long_bytes,
        "an address space of 4 times the protected pages": space >= 4 * pages,
        "an address space of less than 2^62 bytes": space * page < 1 << 62,
        "table_entries of at least 16": geometry["table_entries"] >= 16,
        "6 channels": geometry["channels"] >= 6,
        "host_bytes of 64 KiB to 64 MiB": 1 << 16 <= geometry["host_bytes"] <= 1 << 26,
    }
    if lacking := [need for need, met in needs.items() if not met]:
        raise CaseError(f'the suite needs {lacking[0]} in the hello\'s "runtime"')
    return geometry, long_bytes
