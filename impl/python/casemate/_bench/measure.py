"""Times one row through the public API or OpenSSL, and checks all of its output."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import casemate
from casemate import _peer
from casemate._bench import host, peer
from casemate._bench.arena import Arena, Memory
from casemate._bench.calls import cipher_call
from casemate._bench.timing import Budget, Timing
from casemate._bench.works import (
    BATCH_MESSAGE_BYTES,
    CipherWork,
    CopyWork,
    Target,
    Work,
    XorWork,
    targets_apply,
)

# With its output, a thread's share stays in its core's own cache.
_CACHED_SHARE_BYTES = 256 << 10


@dataclass(frozen=True)
class Figure:
    size: int
    correct: bool
    timing: Timing


@dataclass(frozen=True)
class Row:
    name: str
    size: int
    correct: bool
    casemate: Timing | None
    openssl: Timing | None = None
    openssl_in_cache: Timing | None = None
    target: Target | None = None


def unit_of(work: CipherWork) -> int:
    """The sizes that a message may have are its multiples."""
    return peer.BLOCK_BYTES if work.mode in {"ecb", "cbc"} else 1


def fit(work: CipherWork, size: int) -> int:
    unit = BATCH_MESSAGE_BYTES if work.batch and size > BATCH_MESSAGE_BYTES else unit_of(work)
    return size - size % unit


class Bench:
    def __init__(self, gpu: casemate.GPU, size: int, budget: Budget) -> None:
        self._gpu = gpu
        self._size = size
        self._budget = budget
        self._arena = Arena(gpu, size)
        # Rows that do the same work share their keys, and so OpenSSL's results and times.
        self._random_cipher = functools.cache(peer.Cipher.random)
        self._openssl = functools.cache(self._time_openssl)

    def row(self, work: Work) -> Row:
        if isinstance(work, XorWork):
            figure = self._xor()
            return Row(work.name, figure.size, figure.correct, figure.timing)
        target = work.target if targets_apply(self._gpu.name, self._size) else None
        if isinstance(work, CopyWork):
            figure = self._copy(work)
            ours, theirs = (None, figure.timing) if work.way == "on-host" else (figure.timing, None)
            return Row(work.name, figure.size, figure.correct, ours, theirs, target=target)
        size = fit(work, self._size)
        threads = host.threads_for(size)
        in_cache = self.openssl(work, min(size, threads * _CACHED_SHARE_BYTES), threads)
        openssl = self.openssl(work, size, threads)
        figure = self.cipher(work, size)
        return Row(work.name, size, figure.correct, figure.timing, openssl, in_cache, target)

    def cipher(self, work: CipherWork, size: int, offsets: tuple[int, int] = (0, 0)) -> Figure:
        """The offsets are those of the input and the output from an aligned address."""
        arena, cipher, (start, out_start) = self._arena, self._cipher_for(work, size), offsets
        opens = work.mode == "gcm" and not work.encrypt
        result = arena.reference(cipher, work.encrypt or opens, size, start)
        data: Memory
        if opens:
            data = arena.upload(result, start) if work.on_gpu else result
            result = arena.data[start : start + size]
        else:
            data = (arena.gpu_data if work.on_gpu else arena.data)[start : start + size]
        out = (arena.gpu_output if work.on_gpu else arena.output)[
            out_start : out_start + len(result)
        ]
        call = cipher_call(self._gpu, work, cipher, data, out)
        return self._time(call, size, out, result, queued=work.on_gpu)

    def openssl(self, work: CipherWork, size: int, threads: int) -> Timing:
        return self._openssl(self._cipher_for(work, size), work.encrypt, size, threads)

    def _cipher_for(self, work: CipherWork, size: int) -> peer.Cipher:
        return self._random_cipher(
            work.mode, work.key_bits, peer.batch_count(size) if work.batch else 1
        )

    def _time_openssl(self, cipher: peer.Cipher, encrypt: bool, size: int, threads: int) -> Timing:
        text, out = self._arena.data[:size], self._arena.output[:size]
        shares = peer.Shares(cipher, text, threads if peer.can_share(cipher, encrypt) else 1)
        source = text
        if cipher.mode == "gcm" and not encrypt:
            source = self._arena.spare(size)
            shares.run(True, text, source)
        host.clear(out)
        timing = self._budget.time_rounds(functools.partial(shares.run, encrypt, source, out), size)
        if cipher.mode == "gcm" and encrypt:
            shares.run(False, out, out)
        expected = text if cipher.mode == "gcm" else self._arena.reference(cipher, encrypt, size)
        if not host.equal(out, expected):
            raise casemate.Error("OpenSSL's threads gave the wrong output")
        return timing

    def _xor(self) -> Figure:
        """With the keystream of CTR, the result is that of CTR."""
        arena, size, cipher = self._arena, self._size, self._random_cipher("ctr", 128, 1)
        made = arena.output[:size]
        host.clear(made)
        peer.reference(cipher, True, made, made)
        data, keystream, out = arena.gpu_data[:size], arena.upload(made), arena.gpu_output[:size]
        call = functools.partial(casemate.xor, data, keystream, out, gpu=self._gpu)
        return self._time(call, size, out, arena.reference(cipher, True, size), queued=True)

    def _copy(self, work: CopyWork) -> Figure:
        arena, size = self._arena, self._size
        data, out = arena.data[:size], arena.output[:size]
        if work.way == "on-host":
            host.clear(out)
            run = functools.partial(_peer.copy, data, out, host.threads_for(size))
            timing = self._budget.time_rounds(run, size)
            return Figure(size, host.equal(out, data), timing)
        if work.secure:
            with casemate.Context(gpu=self._gpu) as context:
                return self._copy_across(work, context.malloc(size))
        buffer = arena.gpu_output[:size]
        if work.way != "on-gpu":
            return self._copy_across(work, buffer)
        source = arena.gpu_data[:size]
        return self._time(lambda: buffer.copy_from(source), size, buffer, data, queued=True)

    def _copy_across(
        self, work: CopyWork, buffer: casemate.GPUBuffer | casemate.SecureBuffer
    ) -> Figure:
        size = self._size
        data, out = self._arena.data[:size], self._arena.output[:size]
        if work.way == "to-gpu":
            return self._time(lambda: buffer.copy_from(data), size, buffer, data)
        buffer.copy_from(data)
        return self._time(lambda: buffer.copy_to(out), size, out, data)

    def _time(
        self,
        call: Callable[[], object],
        size: int,
        out: Memory | casemate.SecureBuffer,
        expected: memoryview,
        queued: bool = False,
    ) -> Figure:
        refused = False

        def call_and_wait() -> None:
            nonlocal refused
            try:
                call()
            except casemate.InvalidTag:
                refused = True
            if queued:
                self._gpu.synchronize()

        timing = self._budget.time_call(call_and_wait, lambda: self._arena.spoil(out), size)
        return Figure(size, not refused and self._arena.holds(out, expected), timing)
