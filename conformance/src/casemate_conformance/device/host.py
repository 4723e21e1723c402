"""The chunks at the model's places in host memory."""

from collections.abc import Callable

from ..session import Session, reply_bytes
from ..wire import CONSTANTS
from .contents import Contents, Values
from .encoder import Encoder
from .notation import Term
from .placement import Placement


class HostMemory:
    """It keeps the size of what was last put at each place, and the way to read that."""

    def __init__(
        self, session: Session, placement: Placement, contents: Contents, encoder: Encoder
    ) -> None:
        self._session = session
        self._placement = placement
        self._contents = contents
        self._encoder = encoder
        self._places: dict[str, tuple[int, Callable[[bytes], Values]]] = {}

    def write(self, place: str, chunk: Term) -> None:
        data, values = self._encoder.chunk(chunk), tuple(chunk["data"])
        address = self._placement.host_address(place, len(data))
        self._session.demand("host_write", address=address, data=data.hex())
        self._places[place] = len(data), lambda found: values if found == data else ("?changed",)

    def copied_out(self, copy: Term) -> None:
        size = self._encoder.size(copy)
        key, nonce, associated = self._encoder.binding("TO_HOST", copy, size)

        def read(sealed: bytes) -> Values:
            text = key.open("the chunk", nonce, associated, sealed)
            return self._contents.decode(text, copy.get("image", 0))

        self._places[copy["place"]] = size + CONSTANTS["TAG_BYTES"], read

    def read(self, place: str) -> Values:
        if place not in self._places:
            return ()
        size, read = self._places[place]
        address = self._placement.host_address(place, size)
        reply = self._session.demand("host_read", address=address, size=size)
        return read(reply_bytes(reply, "data", size))
