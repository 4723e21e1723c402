import contextlib
import fnmatch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from casemate_conformance.cases import load_cases
from casemate_conformance.errors import CaseError
from casemate_conformance.runtime import run_case
from casemate_conformance.runtime.notation import Step
from casemate_conformance.runtime.space import Space
from casemate_conformance.session import Session

CASES = load_cases("runtime")
SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=60)


def failures(adapter, pattern="*"):
    chosen = [case for case in CASES if fnmatch.fnmatchcase(case.name, f"runtime/{pattern}")]
    assert chosen
    found = {}
    for case in chosen:
        try:
            run_case(case, Session(adapter))
        except CaseError as error:
            found[case.name] = f"{error} {error.difference or ''}"
    return found


def test_a_runtime_of_another_design_passes_every_case(plain):
    assert failures(plain.Adapter()) == {}


def one_copy_key(base):
    return {"copy_key": lambda self: bytes(32)}


def one_transfer_number(base):
    def chunks(self, *arguments):
        self.transfer = 0
        return base.chunks(self, *arguments)

    return {"chunks": chunks}


def repeats(name):
    def fault(base):
        def count(self, stream, counter):
            if counter == name:
                setattr(stream, name, 0)
            return base.count(self, stream, counter)

        return {"count": count}

    return fault


def one_incarnation(base):
    def stream_create(self, request):
        self.incarnation = 1
        return base.stream_create(self, request)

    return {"stream_create": stream_create}


def stages_plaintext(base):
    def unseal(self, *arguments):
        text = base.unseal(self, *arguments)
        self.host[30000 : 30000 + len(text)] = text
        return text

    return {"unseal": unseal}


def releases_early(base):
    def unseal(self, copy, binding, sealed):
        max(self.outputs.items())[1][: copy["size"]] = sealed[:-16]
        return base.unseal(self, copy, binding, sealed)

    return {"unseal": unseal}


def skips_waiting_for(opcode):
    def fault(base):
        def run(self, stream, command, *tail, **fields):
            return (base.post if command == opcode else base.run)(
                self, stream, command, *tail, **fields
            )

        return {"run": run}

    return fault


def keeps_orphans(base):
    return {"forget": lambda self, holder: None}


def closes_in_doubt(base):
    def call(self, request):
        self.streams = self.known = self.streams or getattr(self, "known", {})
        return base.call(self, request)

    return {"call": call}


def loads_uploads(base):
    def copy_in(self, request):
        size = request["data"]["size"]
        if not self.modules and max(self.outputs) > 4:
            address = self.address(request["to"], size)
            return self.run(self.streams[0], "UPLOAD", address=address, size=size)
        return base.copy_in(self, request)

    return {"copy_in": copy_in}


def overruns_host_memory(base):
    def chunks(self, *arguments):
        for copy, binding in base.chunks(self, *arguments):
            yield copy | {"host_address": len(self.host) - copy["size"]}, binding

    return {"chunks": chunks}


@pytest.mark.parametrize(
    ("fault", "pattern", "words"),
    [
        (one_copy_key, "use/round-trip/*", "has the key of an earlier copy"),
        (one_transfer_number, "use/round-trip/*", "the transfer number of an earlier copy"),
        (repeats("sequence"), "scene/open", "RUNTIME-NONCE: it sealed #1 after #1"),
        (repeats("counter"), "scene/open", "RUNTIME-NONCE: its CH_PTE has the counter 1 again"),
        (one_incarnation, "use/channel-again", "authorised the incarnation 2 again"),
        (stages_plaintext, "use/round-trip/*", "the application's bytes in host memory"),
        (releases_early, "*/copy-out-first/chunk-tag.0", "released bytes from the forged answer"),
        (skips_waiting_for("FILL"), "errata/6-*", "authorised an unmap before the answer to FILL"),
        (skips_waiting_for("FILL"), "errata/24-*", "RUNTIME-MEASUREMENT: it sent CH_MEASURE"),
        (skips_waiting_for("UPLOAD"), "scene/open", "RUNTIME-MEASUREMENT: it sent CH_MEASURE"),
        (skips_waiting_for("LAUNCH"), "order/unload/*/other/*", "names the same module"),
        (skips_waiting_for("LAUNCH"), "order/destroy/launch*", "a destroy before the answer"),
        (keeps_orphans, "errata/23-*", "RUNTIME-HOLDER"),
        (
            closes_in_doubt,
            "completion/lost/load-module/*",
            "RUNTIME-NONCE: it authorised a destroy",
        ),
        (loads_uploads, "scene/loaded", "loads bytes that came from the driver"),
        (overruns_host_memory, "scene/long", "leaves host memory"),
    ],
)
def test_each_rule_fails_a_runtime_that_breaks_it(plain, fault, pattern, words):
    faulty = type("Faulty", (plain.Runtime,), fault(plain.Runtime))
    found = failures(plain.Adapter(faulty), pattern)
    assert found
    assert all(words in message for message in found.values()), found


def test_an_attack_that_meets_nothing_is_no_pass(plain):
    class NeverMeasures(plain.Runtime):
        def measure(self, request):
            yield from ()
            raise CaseError("")

    (message,) = failures(plain.Adapter(NeverMeasures), "errata/11-*").values()
    assert "without asking for the MEASUREMENT" in message


@pytest.mark.parametrize("lack", [{"long_bytes": 10}, {"channels": 2}, {"protected_pages": 4}])
def test_a_hello_that_is_too_small_is_named(plain, lack):
    (message,) = failures(plain.Adapter(**lack), "scene/open").values()
    assert message.startswith("the suite needs")


@SEEDED
@given(
    st.lists(st.sampled_from([*"@2 !>=|1a\n", "begin ", "OK", "skip=", " > ", " ! "])).map("".join)
)
def test_any_text_is_a_step_or_a_value_error(text):
    with contextlib.suppress(ValueError):
        assert Step.parse(text).call.name


@SEEDED
@given(st.lists(st.tuples(st.integers(0, 140000), st.integers(0, 70000), st.integers(0, 3))))
def test_memory_holds_what_was_last_put_there(writes):
    space = Space({"page_bytes": 4096, "big_page_bytes": 0}, packed=False)
    flat = bytearray(210000)
    for start, size, byte in writes:
        space.fill(range(start, start + size), byte)
        flat[start : start + size] = bytes([byte]) * size
    assert space.load(range(1, len(flat))) == flat[1:]
