"""The call of the public API that a cipher's row times."""

from collections.abc import Callable

import casemate
from casemate._bench.arena import Memory
from casemate._bench.peer import Cipher
from casemate._bench.works import CipherWork


def cipher_call(
    gpu: casemate.GPU, work: CipherWork, cipher: Cipher, data: Memory, out: Memory
) -> Callable[[], object]:
    """A sealed text has its tags after it."""
    mode, ivs = cipher.mode, cipher.ivs
    if mode == "gcm" and work.batch:
        batch = casemate.AESGCMBatch(cipher.keys, key_size=cipher.key_bytes, gpu=gpu)
        sealed, size = (out, len(data)) if work.encrypt else (data, len(out))
        text, tags = sealed[:size], sealed[size:]
        if work.encrypt:
            return lambda: batch.encrypt(ivs, data, out=text, tags_out=tags)
        return lambda: batch.decrypt(ivs, text, tags, out=out)
    if mode == "gcm":
        gcm = casemate.AESGCM(cipher.keys, work.tables, gpu=gpu)
        gcm_method = gcm.encrypt if work.encrypt else gcm.decrypt
        return lambda: gcm_method(ivs, data, None, out)
    aes = (
        casemate.AESBatch(cipher.keys, key_size=cipher.key_bytes, gpu=gpu)
        if work.batch
        else casemate.AES(cipher.keys, work.tables, gpu=gpu)
    )
    aes_method = aes.encrypt if work.encrypt else aes.decrypt
    return lambda: aes_method(data, mode, ivs or None, out=out)
