from collections.abc import Sequence
from typing import Any, Literal, Protocol, Self, TypeAlias, TypeVar, overload

from typing_extensions import Buffer, CapsuleType

class _Tensor(Protocol):
    def __dlpack__(self, *, stream: Any = ...) -> Any: ...
    def __dlpack_device__(self) -> tuple[Any, int]: ...

_Memory: TypeAlias = Buffer | _Tensor
_Bytes: TypeAlias = bytes | bytearray | memoryview
_Mode: TypeAlias = Literal["ctr", "cbc", "ofb", "ecb"]
_Item = TypeVar("_Item", bound=_Memory)
_Parts: TypeAlias = _Memory | Sequence[_Memory]
_Sizes: TypeAlias = Sequence[int] | _Memory
_Out = TypeVar("_Out", bound=_Memory)

version: str

def poll_holds(may_stop: bool) -> bool: ...

class GPU:
    def __init__(self, backend: str | None = None, ordinal: int | None = None) -> None: ...
    @property
    def backend(self) -> Literal["cuda", "hip", "cpu"]: ...
    @property
    def ordinal(self) -> int: ...
    @property
    def name(self) -> str: ...
    @property
    def architecture(self) -> str: ...
    @property
    def multiprocessors(self) -> int: ...
    @property
    def wave_size(self) -> int: ...
    @property
    def memory_bytes(self) -> int: ...
    @property
    def tables(self) -> tuple[str, ...]: ...
    def malloc(self, size: int) -> GPUBuffer: ...
    def synchronize(self) -> None: ...

class GPUBuffer:
    def __len__(self) -> int: ...
    def __getitem__(self, range: slice) -> GPUBuffer: ...
    def copy_from(self, source: _Memory, offset: int = 0) -> None: ...
    def copy_to(self, target: _Memory, offset: int = 0) -> None: ...
    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> CapsuleType: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...

# A tensor's type does not say whether it lies on a GPU, so neither can its result's.

class AES:
    def __init__(self, key: _Memory, tables: str = "banked", *, gpu: GPU | None = None) -> None: ...
    @overload
    def encrypt(
        self, data: _Bytes, mode: _Mode, iv: _Memory | None = None, out: None = None
    ) -> bytes: ...
    @overload
    def encrypt(
        self, data: _Memory, mode: _Mode, iv: _Memory | None = None, *, out: _Out
    ) -> _Out: ...
    @overload
    def encrypt(
        self, data: _Memory, mode: _Mode, iv: _Memory | None = None, out: _Memory | None = None
    ) -> Any: ...
    decrypt = encrypt

class AESGCM:
    def __init__(self, key: _Memory, tables: str = "banked", *, gpu: GPU | None = None) -> None: ...
    @overload
    def encrypt(
        self, nonce: _Memory, data: _Bytes, aad: _Memory | None = None, out: None = None
    ) -> bytes: ...
    @overload
    def encrypt(
        self, nonce: _Memory, data: _Memory, aad: _Memory | None = None, *, out: _Out
    ) -> _Out: ...
    @overload
    def encrypt(
        self, nonce: _Memory, data: _Memory, aad: _Memory | None = None, out: _Memory | None = None
    ) -> Any: ...
    decrypt = encrypt

@overload
def xor(data: _Bytes, keystream: _Memory, out: None = None, *, gpu: GPU | None = None) -> bytes: ...
@overload
def xor(data: _Memory, keystream: _Memory, out: _Out, *, gpu: GPU | None = None) -> _Out: ...
@overload
def xor(data: _Memory, keystream: _Memory, out: None = None, *, gpu: GPU | None = None) -> Any: ...

class AESBatch:
    def __init__(
        self, keys: _Parts, *, key_size: int | None = None, gpu: GPU | None = None
    ) -> None: ...
    def __len__(self) -> int: ...
    @overload
    def encrypt(
        self, data: list[_Item] | tuple[_Item, ...], mode: _Mode, ivs: _Parts | None = None
    ) -> list[bytes]: ...
    @overload
    def encrypt(
        self,
        data: _Memory,
        mode: _Mode,
        ivs: _Parts | None = None,
        *,
        sizes: _Sizes | None = None,
        out: _Memory | None = None,
    ) -> Any: ...
    decrypt = encrypt

class AESGCMBatch:
    def __init__(
        self, keys: _Parts, *, key_size: int | None = None, gpu: GPU | None = None
    ) -> None: ...
    def __len__(self) -> int: ...
    @overload
    def encrypt(
        self,
        nonces: _Parts,
        data: list[_Item] | tuple[_Item, ...],
        aad: _Parts | None = None,
        *,
        aad_sizes: _Sizes | None = None,
    ) -> tuple[list[bytes], list[bytes]]: ...
    @overload
    def encrypt(
        self,
        nonces: _Parts,
        data: _Memory,
        aad: _Parts | None = None,
        *,
        sizes: _Sizes | None = None,
        aad_sizes: _Sizes | None = None,
        out: _Memory | None = None,
        tags_out: _Memory | None = None,
    ) -> tuple[Any, Any]: ...
    @overload
    def decrypt(
        self,
        nonces: _Parts,
        data: list[_Item] | tuple[_Item, ...],
        tags: _Parts,
        aad: _Parts | None = None,
        *,
        aad_sizes: _Sizes | None = None,
    ) -> list[bytes]: ...
    @overload
    def decrypt(
        self,
        nonces: _Parts,
        data: _Memory,
        tags: _Parts,
        aad: _Parts | None = None,
        *,
        sizes: _Sizes | None = None,
        aad_sizes: _Sizes | None = None,
        out: _Memory | None = None,
    ) -> Any: ...

class SecureBuffer:
    def __len__(self) -> int: ...
    def copy_from(self, source: _Memory, offset: int = 0) -> None: ...
    def copy_to(self, target: _Memory, offset: int = 0) -> None: ...
    def free(self) -> None: ...

class Context:
    def __init__(self, *, gpu: GPU | None = None) -> None: ...
    def malloc(self, size: int) -> SecureBuffer: ...
    def close(self) -> None: ...
    def __enter__(self) -> Self: ...
    def __exit__(self, *exception: object) -> None: ...
