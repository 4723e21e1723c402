import os
import random
import sysconfig

import pytest
from cryptography.hazmat.decrepit.ciphers.modes import OFB
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from hypothesis import HealthCheck, settings

import casemate

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=30,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _environment(tmp_path_factory):
    """Keeps the device's identity out of the user's home, and finds this Python's command."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CASEMATE_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
        yield


@pytest.fixture(scope="session")
def gpu():
    return casemate.GPU()


@pytest.fixture(scope="session")
def noise():
    return lambda size, seed=0: random.Random(seed).randbytes(size)


@pytest.fixture(scope="session")
def reference():
    """OpenSSL's AES, through `cryptography`. By default CTR with an IV, and ECB without."""

    def run(key, data, iv=None, decrypt=False, mode="ctr"):
        with_iv = {"ctr": modes.CTR, "cbc": modes.CBC, "ofb": OFB}
        cipher = Cipher(algorithms.AES(key), modes.ECB() if iv is None else with_iv[mode](iv))
        context = cipher.decryptor() if decrypt else cipher.encryptor()
        return context.update(data) + context.finalize()

    return run


@pytest.fixture(scope="session")
def upload(gpu):
    def run(data, to=gpu):
        buffer = to.malloc(len(data))
        buffer.copy_from(data)
        return buffer

    return run


@pytest.fixture(scope="session")
def download():
    def run(buffer):
        host = bytearray(len(buffer))
        buffer.copy_to(host)
        return bytes(host)

    return run


@pytest.fixture(scope="session")
def placed(upload, download):
    class Placed:
        """Bytes in host or GPU memory, at an offset, with guards on both sides."""

        def __init__(self, data, on_gpu, offset=0):
            self._before, self._after = b"<" * (32 + offset), b">" * 48
            whole = self._before + data + self._after
            self._whole = upload(whole) if on_gpu else memoryview(bytearray(whole))
            self._read = download if on_gpu else bytes
            self.view = self._whole[len(self._before) : -len(self._after)]

        def read(self):
            whole = self._read(self._whole)
            assert whole.startswith(self._before)
            assert whole.endswith(self._after)
            return whole[len(self._before) : -len(self._after)]

    return Placed
