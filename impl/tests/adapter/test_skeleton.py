"""The skeleton in C, as it comes and with its hooks filled in."""

import json
import shlex
import subprocess
from pathlib import Path

import pytest

from casemate_conformance.cli import main
from casemate_conformance.runner import PROFILES

HERE = Path(__file__).parent
STRICT = ["-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror"]


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("skeleton")
    assert main(["skeleton", str(folder)]) == 0
    subprocess.run(["cc", *STRICT, "-O2", "-c", *folder.glob("*.c")], cwd=folder, check=True)

    def build(name, *filling):
        # The first definition wins, so the filling's hooks replace the empty ones.
        link = [*folder.glob("*.o"), *(["-Wl,-z,muldefs", "-lcrypto"] if filling else [])]
        subprocess.run(["cc", "-I", folder, "-o", folder / name, *filling, *link], check=True)
        return [folder / name]

    return build


def test_as_it_comes_it_names_the_hook_that_a_case_needs(build, conform):
    done = conform(build("empty"), "--filter=cipher/gcm-seal/*/tiny/*")
    assert (done.status, done.report["hardware"]) == (1, "no hardware yet")
    assert '{"error":"UNSUPPORTED","message":"cipher_message"}' in done.out


def test_it_answers_each_line_of_nonsense_with_one_refusal(build):
    lines = ["", "[", "{", '{"op', '{"op":"aes"', '{"op":"xor","data":"0"}', '{"a":"\\', "{}"]
    lines += ['{"op":"batch","sizes":[1,"x"],"keys":"","data":{"size":99999999999}}']
    replies = subprocess.check_output(build("empty"), input="\n".join(lines) + "\n", text=True)
    assert ["error" in json.loads(reply) for reply in replies.splitlines()] == [True] * len(lines)


def test_with_openssl_in_its_hooks_it_conforms_to_the_cipher_profile(build, conform):
    done = conform(build("openssl", HERE / "openssl_hooks.c"))
    assert (done.status, done.report["adapter"]) == (0, 'a "filled" skeleton'), done.out
    assert done.report["profiles"]["cipher"]["verdict"] == "conforms"


def test_with_an_implementation_in_its_hooks_it_passes_the_errata(build, conform, adapter_command):
    relay = ["env", f"IMPLEMENTATION={shlex.join(adapter_command)}"]
    done = conform(relay + build("relay", HERE / "relay_hooks.c"), "--filter=*/errata/*")
    assert done.status == 0, done.out
    assert {result["profile"] for result in done.report["results"]} == set(PROFILES) - {"cipher"}
