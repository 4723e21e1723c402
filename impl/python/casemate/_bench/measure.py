"""Times one row through the public API, and checks all of its output."""

from collections.abc import Callable
from dataclasses import dataclass

import casemate
from casemate._bench import peer
from casemate._bench.timing import Timing, time_call
from casemate._bench.works import CipherWork, CopyWork, Target, Work, targets_apply

Memory = memoryview | casemate.GPUBuffer
Output = Memory | casemate.SecureBuffer


@dataclass(frozen=True)
class Row:
    name: str
    size: int
    correct: bool
    casemate: Timing
    openssl: Timing | None
    target: Target | None


class Bench:
    """Holds the host memory, which is slow to fault in, for all rows."""

    def __init__(self, gpu: casemate.GPU, size: int, budget: float) -> None:
        self._gpu = gpu
        self._size = size
        self._budget = budget
        self._data = memoryview(bytearray(size))
        peer.randomize(self._data)
        self._zeros = memoryview(bytes(size + peer.TAG_BYTES))
        self._reference = memoryview(bytearray(size + peer.TAG_BYTES))
        self._spare = memoryview(bytearray(size))
        self._output = bytearray(size + peer.TAG_BYTES)

    def run(self, work: Work) -> Row:
        if isinstance(work, CipherWork):
            return self._cipher(work)
        if work.way == "on-gpu":
            return self._copy_on_gpu(work)
        if not work.secure:
            return self._copy_across(work, self._gpu.malloc(self._size))
        with casemate.Context(gpu=self._gpu) as context:
            return self._copy_across(work, context.malloc(self._size))

    def _cipher(self, work: CipherWork) -> Row:
        cipher = peer.Cipher.random(work.mode, work.key_bits)
        size = self._size - (self._size % peer.BLOCK_BYTES if work.mode == "ecb" else 0)
        source, expected = self._data[:size], self._reference[: size + cipher.tag_bytes]
        opens = work.mode == "gcm" and not work.encrypt
        peer.reference(cipher, work.encrypt or opens, source, expected)
        openssl = self._time_openssl(cipher, work.encrypt, source, expected)
        if opens:
            source, expected = expected, source

        data: Memory = self._upload(source) if work.on_gpu else source
        out = self._gpu.malloc(len(expected)) if work.on_gpu else self._host_output(len(expected))
        timing = self._time(
            self._cipher_call(work, cipher, data, out), out, size, queued=work.on_gpu
        )
        return self._row(work, size, self._holds(out, expected), timing, openssl)

    def _cipher_call(
        self, work: CipherWork, cipher: peer.Cipher, data: Memory, out: Memory
    ) -> Callable[[], object]:
        mode, iv = cipher.mode, cipher.iv or None
        if mode == "gcm":
            gcm = casemate.AESGCM(cipher.key, work.tables, gpu=self._gpu)
            gcm_method = gcm.encrypt if work.encrypt else gcm.decrypt
            return lambda: gcm_method(cipher.iv, data, None, out)
        aes = casemate.AES(cipher.key, work.tables, gpu=self._gpu)
        aes_method = aes.encrypt if work.encrypt else aes.decrypt
        return lambda: aes_method(data, mode, iv, out)

    def _time_openssl(
        self, cipher: peer.Cipher, encrypt: bool, text: memoryview, reference: memoryview
    ) -> Timing:
        shares = peer.Shares(cipher, len(text), peer.threads_for(len(text)))
        out = self._host_output(len(text))
        if cipher.mode != "gcm":
            timing = shares.time(encrypt, text, out, self._budget)
        elif encrypt:
            timing = shares.time(True, text, out, self._budget)
            shares.run(False, out, out)
        else:
            shares.run(True, text, self._spare)
            timing = shares.time(False, self._spare, out, self._budget)
        if not self._holds(out, text if cipher.mode == "gcm" else reference):
            raise casemate.Error("OpenSSL's threads gave the wrong output")
        return timing

    def _copy_on_gpu(self, work: CopyWork) -> Row:
        source, out = self._upload(self._data), self._gpu.malloc(self._size)
        timing = self._time(lambda: out.copy_from(source), out, self._size, queued=True)
        return self._row(work, self._size, self._holds(out, self._data), timing)

    def _copy_across(
        self, work: CopyWork, buffer: casemate.GPUBuffer | casemate.SecureBuffer
    ) -> Row:
        out: Output
        if work.way == "to-gpu":
            out = buffer
            timing = self._time(lambda: buffer.copy_from(self._data), out, self._size)
        else:
            buffer.copy_from(self._data)
            out = host = self._host_output(self._size)
            timing = self._time(lambda: buffer.copy_to(host), out, self._size)
        return self._row(work, self._size, self._holds(out, self._data), timing)

    def _time(
        self, call: Callable[[], object], out: Output, size: int, queued: bool = False
    ) -> Timing:
        def call_and_wait() -> None:
            call()
            self._gpu.synchronize()

        timed = call_and_wait if queued else call
        timed()
        # So that the check sees only what the later calls wrote.
        if isinstance(out, memoryview):
            out[:] = self._zeros[: len(out)]
        else:
            out.copy_from(self._zeros[: len(out)])
        return time_call(timed, size, self._budget)

    def _holds(self, out: Output, expected: memoryview) -> bool:
        if not isinstance(out, memoryview):
            host = self._host_output(len(out))
            host[:] = self._zeros[: len(out)]
            out.copy_to(host)
        # startswith is a memcmp, while memoryviews compare one element at a time.
        return self._output.startswith(expected)

    def _host_output(self, size: int) -> memoryview:
        return memoryview(self._output)[:size]

    def _upload(self, source: memoryview) -> casemate.GPUBuffer:
        buffer = self._gpu.malloc(len(source))
        buffer.copy_from(source)
        return buffer

    def _row(
        self, work: Work, size: int, correct: bool, timing: Timing, openssl: Timing | None = None
    ) -> Row:
        target = work.target if targets_apply(self._gpu.name, size) else None
        return Row(work.name, size, correct, timing, openssl, target)
