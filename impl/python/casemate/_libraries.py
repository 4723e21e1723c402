"""What DLPack does not tell about PyTorch and CuPy: the current stream, and how to allocate.

Neither is ever imported here: a program that has one of their tensors has done that.
"""

import sys
from types import ModuleType
from typing import Any, Protocol


class Library(Protocol):
    def current_stream(self, tensor: Any) -> int:
        """The handle of the stream on which work for this tensor would be queued now."""

    def empty(self, like: Any, size: int) -> object:
        """A tensor of `size` bytes on the same GPU, in the order of the current stream."""


class PyTorch:
    def __init__(self, torch: ModuleType) -> None:
        self._torch = torch

    def current_stream(self, tensor: Any) -> int:
        return int(self._torch.cuda.current_stream(tensor.device).cuda_stream)

    def empty(self, like: Any, size: int) -> object:
        return self._torch.empty(size, dtype=self._torch.uint8, device=like.device)


class CuPy:
    def __init__(self, cupy: ModuleType) -> None:
        self._cupy = cupy

    def current_stream(self, tensor: Any) -> int:
        return int(self._cupy.cuda.get_current_stream(tensor.device.id).ptr)

    def empty(self, like: Any, size: int) -> object:
        with like.device:
            return self._cupy.empty(size, dtype=self._cupy.uint8)


def find(tensor_type: type) -> Library | None:
    if (torch := sys.modules.get("torch")) and issubclass(tensor_type, torch.Tensor):
        return PyTorch(torch)
    if (cupy := sys.modules.get("cupy")) and issubclass(tensor_type, cupy.ndarray):
        return CuPy(cupy)
    return None
