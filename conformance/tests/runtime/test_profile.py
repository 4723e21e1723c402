import contextlib
import fnmatch
import json
from importlib import resources

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from casemate_conformance.adapter import AdapterError
from casemate_conformance.cases import Case, load_cases
from casemate_conformance.errors import CaseError
from casemate_conformance.runtime import run_case
from casemate_conformance.runtime.notation import STATUSES, Step
from casemate_conformance.runtime.space import Space
from casemate_conformance.session import Session
from casemate_conformance.wire import LAYOUTS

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


def copies_before_auth_dec(base):
    def run(self, stream, opcode, *tail, **fields):
        if opcode != "LOAD_AUTH_DEC":
            return (yield from base.run(self, stream, opcode, *tail, **fields))
        return b""

    return {"run": run}


def offers_one_key(base):
    def manage(self, message):
        if len(message) == LAYOUTS["ChCreate"].size:
            message = vars(self).setdefault("first", message)
        return base.manage(self, message)

    return {"manage": manage}


def allocates(offset):
    def fault(base):
        def malloc(self, request):
            if self.live:
                return {"value": min(self.live) + offset}
            return (yield from base.malloc(self, request))

        return {"malloc": malloc}

    return fault


def forgets_keep(base):
    return {"digest": lambda self, keep=0, **place: base.digest(self, **place)}


def overwrites_one_uploaded_byte(base):
    def run(self, stream, opcode, *tail, **fields):
        if opcode == "LOAD_MODULE":
            place = {name: fields[name] for name in ("address", "size")}
            yield from base.run(self, stream, "UPLOAD", **place)
            yield from base.run(self, stream, "WRITE", b"x", address=fields["address"])
        return (yield from base.run(self, stream, opcode, *tail, **fields))

    return {"run": run}


def numbers_modules_wildly(base):
    def load(self, request):
        self.modules.add(4095)
        return base.load(self, request)

    return {"load": load}


def clears_under_a_kernel(base):
    def run(self, stream, *command, **fields):
        return (base.run if stream is self.streams[0] else base.post)(
            self, stream, *command, **fields
        )

    def free(self, request):
        if len(self.streams) > 1:
            yield from self.fill({"to": request["pointer"], "size": 1, "byte": 0})
        yield from base.free(self, request)

    return {"free": free, "run": run}


def launches_only_when_it_frees(base):
    def launch(self, request):
        self.held = request
        yield from ()

    def free(self, request):
        if held := vars(self).pop("held", None):
            self.run = self.post
            yield from base.launch(self, held)
        yield from base.free(self, request)

    return {"launch": launch, "free": free}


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
        (copies_before_auth_dec, "scene/long", "before the answer to LOAD_AUTH_DEC"),
        (offers_one_key, "use/two-contexts", "the X25519 key of an earlier context"),
        (allocates(36), "scene/short", "overlaps a live one"),
        (allocates(-1), "scene/short", "lies where no summary showed pages"),
        (forgets_keep, "scene/open", "the last measurement with keep"),
        (overwrites_one_uploaded_byte, "scene/loaded", "loads bytes that came from the driver"),
        (clears_under_a_kernel, "order/free/launch-elsewhere", "it cleared freed memory"),
        (numbers_modules_wildly, "scene/loaded", "beyond MAX_MODULES"),
        (launches_only_when_it_frees, "order/free/launch-elsewhere", "before the answer to LAUNCH"),
    ],
)
def test_each_rule_fails_a_runtime_that_breaks_it(plain, fault, pattern, words):
    faulty = type("Faulty", (plain.Runtime,), fault(plain.Runtime))
    found = failures(plain.Adapter(faulty), pattern)
    assert found
    assert all(words in message for message in found.values()), found


def test_nothing_may_be_queued_behind_a_mistake(plain):
    faulty = type("Faulty", (plain.Runtime,), skips_waiting_for("COPY_WITHIN")(plain.Runtime))
    steps = ["open > OK", "malloc c short > OK", "@1 copy c c > OK", "fill c 1005 > FAILED"]
    with pytest.raises(CaseError, match="it queued others behind COPY_WITHIN"):
        run_case(Case("runtime/mine", (), (), {"steps": steps}), Session(plain.Adapter(faulty)))


def test_a_broken_rule_counts_against_its_own_requirement(plain):
    (case,) = (case for case in CASES if case.name == "runtime/scene/open")
    faulty = type("Faulty", (plain.Runtime,), repeats("sequence")(plain.Runtime))
    session = Session(plain.Adapter(faulty))
    with pytest.raises(CaseError):
        run_case(case, session)
    assert "RUNTIME-NONCE" not in case.requirements
    assert session.requirements == ("RUNTIME-NONCE",)


def test_an_authorisation_may_be_sent_again_after_a_bad_reply(plain):
    class Retries(plain.Runtime):
        def manage(self, message):
            reply = yield from super().manage(message)
            return reply or (yield from super().manage(message))

    assert failures(plain.Adapter(Retries), "driver/*/format-empty") == {}


def test_a_true_chunk_may_be_released_before_its_completion_is_read(plain):
    class Eager(plain.Runtime):
        def run(self, stream, opcode, *tail, **copy):
            try:
                return (yield from super().run(stream, opcode, *tail, **copy))
            except CaseError:
                if opcode == "COPY_OUT":
                    bound = {name: copy[name] for name in ("transfer", "offset", "size")}
                    binding = LAYOUTS["ChunkBinding"].pack(direction=2, **bound)
                    text = self.unseal(copy, binding, bytes(self.host[99:][: copy["size"] + 16]))
                    max(self.outputs.items())[1][: len(text)] = text
                raise

    assert failures(plain.Adapter(Eager), "completion/*/copy-out-first/flip-tag.0") == {}


def test_a_runtime_that_waits_on_after_a_forgery_gets_an_answer(plain):
    class WaitsOn(plain.Runtime):
        def fill(self, request):
            stream = self.stream(request)
            try:
                yield from super().fill(request)
            except CaseError:
                yield {"event": "take", "channel": stream.channel}

    (message,) = failures(plain.Adapter(WaitsOn), "completion/*/fill/flip-tag.0").values()
    assert "actual='LOST'" in message


def tampered(adapter, change):
    """The adapter, but each reply goes through `change`."""
    call = adapter.call
    adapter.call = lambda request: change(request, call(request))
    return adapter


def hides_host_memory(request, reply):
    return {"data": ""} if request.get("size", 0) > 60000 else reply


def invents_a_status(_, reply):
    return json.loads(json.dumps(reply).replace("CLOSED", "ok"))


def returns_twice(_, reply):
    again = [event for event in reply.get("events", []) if event["event"] == "returned"]
    return {"events": reply["events"] + again} if again else reply


@pytest.mark.parametrize(
    ("change", "pattern", "words"),
    [
        (hides_host_memory, "use/module/short", '"data" has 0 bytes, and not 65536'),
        (invents_a_status, "quote/*/version-0", "there is no status 'ok'"),
        (returns_twice, "scene/open", "call 1 has returned twice"),
    ],
)
def test_an_adapter_cannot_pass_by_saying_nothing(plain, change, pattern, words):
    (message,) = failures(tampered(plain.Adapter(), change), pattern).values()
    assert words in message


def test_a_large_host_memory_is_searched_in_parts_with_no_gap(plain):
    class Leaks(plain.Runtime):
        def unseal(self, *arguments):
            text = super().unseal(*arguments)
            self.host = self.host.ljust(3 << 20, b"\0")
            self.host[(2 << 20) - 1 : (2 << 20) + 15] = text[:16]
            return text

    def fits_a_line(request, reply):
        assert request.get("size", 0) < 2 << 20
        return reply

    adapter = tampered(plain.Adapter(Leaks, host_bytes=3 << 20), fits_a_line)
    (message,) = failures(adapter, "use/round-trip/short/late/big-pages").values()
    assert "the application's bytes in host memory" in message


def fills_without_end(base):
    def fill(self, request):
        while True:
            yield from self.post(self.streams[0], "FILL", address=min(self.live) % 2**40, size=1)
            yield {"event": "channel"}

    return {"fill": fill}


def sends(*events):
    def fill(self, request):
        for event in events:  # noqa: UP028 (a tuple cannot be sent the answers)
            yield event

    return lambda _: {"fill": fill}


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (sends(*[{"event": "channel"}] * 51), "50 requests in one call"),
        (sends({"event": "map", "pages": 2**30}), "20 mapped pieces"),
        (fills_without_end, "20 unanswered commands"),
    ],
)
def test_a_runtime_that_floods_is_stopped(plain, monkeypatch, fault, words):
    monkeypatch.setattr("casemate_conformance.runtime.driver.MOST_TURNS", 50)
    for module in ("rules", "space"):
        monkeypatch.setattr(f"casemate_conformance.runtime.{module}.MOST_PENDING", 20)
    faulty = type("Faulty", (plain.Runtime,), fault(plain.Runtime))
    adapter = plain.Adapter(faulty, protected_pages=2**31, directory_entries=2**30)
    steps = ["open > OK", "malloc a short > OK", "fill a 1001 > OK"]
    with pytest.raises(AdapterError, match=words) as raised:
        run_case(Case("runtime/flood", (), (), {"steps": steps}), Session(adapter))
    assert raised.value.stalled


def test_an_arena_can_be_cleared_but_not_read_or_filled():
    space, arena = Space({"page_bytes": 4096, "big_page_bytes": 0}, packed=False), range(1 << 50)
    space.store(70000, b"text")
    space.fill(arena, 0)
    assert space.load(range(70000, 70004)) == bytes(4)
    for use in (lambda: space.load(arena), lambda: space.fill(arena, 1)):
        with pytest.raises(AdapterError, match="bytes in a command"):
            use()


def test_a_case_with_no_steps_is_no_pass(plain):
    with pytest.raises(CaseError, match="steps"):
        run_case(Case("runtime/typo", (), (), {"step": ["open > OK"]}), Session(plain.Adapter()))


def test_the_statuses_are_those_of_the_schema():
    schema = resources.files("casemate_conformance").joinpath("schema/runtime.json").read_text()
    returned = json.loads(schema)["$defs"]["event"]["oneOf"][0]
    assert returned["properties"]["status"]["enum"] == list(STATUSES)


def test_an_attack_that_meets_nothing_is_no_pass(plain):
    class NeverMeasures(plain.Runtime):
        def measure(self, request):
            yield from ()
            raise CaseError("")

    (message,) = failures(plain.Adapter(NeverMeasures), "errata/11-*").values()
    assert "without asking for the MEASUREMENT" in message


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("long_bytes", 10),
        ("channels", 2),
        ("table_entries", 15),
        ("big_page_bytes", 8192),
        ("big_page_bytes", 20000),
        ("hidden_pages", -1),
        ("channels", 2**32),
        ("page_bytes", "4096"),
    ],
)
def test_a_hello_that_does_not_fit_is_named(plain, name, value):
    (message,) = failures(plain.Adapter(**{name: value}), "scene/open").values()
    assert name in message
    assert "the hello's" in message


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
