"""The readers of vector files, known-failures files, hellos and options."""

import contextlib
import os
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from casemate_conformance import jsonlines
from casemate_conformance.adapter import parse_hello
from casemate_conformance.cases import case_file, digest, load_vectors, read_cases, vector_files
from casemate_conformance.cli import main
from casemate_conformance.errors import CannotRunError
from casemate_conformance.report.model import shell_command
from casemate_conformance.results import printable
from casemate_conformance.selection import Shard, parse_shard, read_known_failures, select
from casemate_conformance.textfile import MAX_FILE_BYTES, MAX_LINE_CHARS

SEEDED = settings(derandomize=True, database=None, deadline=None)
NAMES = {"cipher/a", "cipher/b", "cipher/c[0]", "device/a#1"}
CASES = [{"name": f"cipher/{name}", "requirements": ["R"]} for name in "ab"]
TEXT = case_file(CASES)
HEADER, A, B = TEXT.splitlines()

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vectors") / "cipher"
    folder.mkdir()
    for file, text in vector_files(folder, {"a.jsonl": CASES}).items():
        file.write_text(text)
    return folder / "a.jsonl"


def load(path, data):
    path.write_bytes(data)
    return load_vectors("cipher", path.parent.parent)


@st.composite
def edited(draw, lines):
    """The lines as some editor might save them."""
    blank = st.sampled_from(["", " ", "\t"])
    end = draw(st.sampled_from(["\n", "\r\n", "\r"]))
    gaps = [end * draw(st.integers(0, 2)) + draw(blank) + line + draw(blank) for line in lines]
    text = end.join(gaps) + draw(st.sampled_from(["", end]))
    return text.encode(draw(st.sampled_from(["utf-8", "utf-8-sig"])))


@SEEDED
@given(edited([HEADER, A, B]))
def test_an_edited_vector_file_is_still_the_released_one(path, data):
    vectors = load(path, data)
    assert [case.fields for case in vectors.cases] == CASES
    assert (vectors.sha256, vectors.released) == (digest(CASES), True)


def test_the_digest_covers_every_field(path):
    assert not load(path, TEXT.replace('"]}', '"],"expect":{}}').encode()).released


def test_a_file_that_is_cut_anywhere_is_called_truncated(path):
    for size in range(len(TEXT.rstrip())):
        with pytest.raises(CannotRunError, match=r"a\.jsonl(, line \d,)? is truncated"):
            load(path, TEXT[:size].encode())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{A}\n{B}", 'a.jsonl does not begin with {"format":"casemate-cases"'),
        (TEXT.replace('"version":1', '"version":2'), "a.jsonl has the unknown version 2"),
        (TEXT.replace('"version":1', '"version":true'), "a.jsonl has the unknown version true"),
        (TEXT.replace('"cases":2', '"cases":"2"'), 'a.jsonl has no number of "cases"'),
        (TEXT + A, "a.jsonl has too many lines"),
        (case_file([]), "no vectors"),
        (f"{HEADER}\n\n{A[:-3]}\n{B}", "a.jsonl, line 3, is no case"),
        (TEXT.replace("cipher/b", "cipher/a"), "cipher/a is there twice"),
        (TEXT.replace('a",', 'a","after":"cipher/b",'), "cipher/b, which is no earlier case"),
        (TEXT.replace("cipher/a", "device/a"), "does not begin with cipher/"),
        (TEXT.replace('"R"', ""), "names no requirement"),
        (TEXT.replace("cipher/a", r"cipher/\u001b"), "control character"),
        (TEXT.replace("cipher/a", "cipher/" + "a" * 300), "more than 300 characters"),
        (TEXT.replace("R", "R" * MAX_LINE_CHARS), "a.jsonl, line 2, is longer than the limit"),
        (TEXT + "\n" * MAX_FILE_BYTES, "a.jsonl is larger than the limit of 16 MiB"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_bad_vector_file_is_named(path, text, cause):
    with pytest.raises(CannotRunError) as caught:
        load(path, text.encode())
    assert cause in str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le"])
def test_another_encoding_is_named(path, encoding):
    with pytest.raises(CannotRunError, match="not UTF-8"):
        load(path, TEXT.encode(encoding))


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("b.jsonl", None, r"b\.jsonl is missing"),
        ("index.json", None, r"cannot read .*index\.json"),
        ("index.json", lambda text: text[:-9], r"index\.json is truncated"),
        ("index.json", lambda text: text.replace(": 1,", ": 7,"), "unknown version 7"),
        ("index.json", lambda text: text.replace("sha256", "md5"), r"index\.json is damaged"),
    ],
)
def test_a_lost_file_or_a_bad_index_is_named(tmp_path, name, change, cause):
    folder = tmp_path / "cipher"
    folder.mkdir()
    for file, text in vector_files(folder, {"a.jsonl": CASES[:1], "b.jsonl": CASES[1:]}).items():
        if file.name != name:
            file.write_text(text)
        elif change:
            file.write_text(change(text))
    with pytest.raises(CannotRunError, match=cause):
        load_vectors("cipher", tmp_path)


@SEEDED
@given(st.integers(0, len(TEXT)), st.integers(0, 9), st.binary(max_size=9))
def test_fuzz_vector_files(path, start, length, patch):
    with contextlib.suppress(CannotRunError):
        vectors = load(path, TEXT.encode()[:start] + patch + TEXT.encode()[start + length :])
        assert vectors.released == ([case.fields for case in vectors.cases] == CASES)


@SEEDED
@given(st.dictionaries(st.sampled_from(["name", "requirements", "features", "after"]), values))
def test_fuzz_cases(path, changes):
    path.write_text(case_file([CASES[0], CASES[1] | changes]))
    with contextlib.suppress(CannotRunError):
        _, case = read_cases([path], ["cipher"])
        assert case.requirements
        assert all(text.isprintable() for text in (case.name, *case.requirements, *case.features))


@SEEDED
@given(edited(["# why", "cipher/a  # and why", "cipher/c[0]", "device/a#*"]))
def test_an_edited_known_failures_file_reads_the_same(path, data):
    path.write_bytes(data)
    assert read_known_failures(path, NAMES) == NAMES - {"cipher/b"}


def test_a_known_failure_that_is_no_case_is_named(path):
    path.write_text("cipher/a\nCipher/B\n")
    with pytest.raises(CannotRunError, match="line 2: 'Cipher/B' matches no case"):
        read_known_failures(path, NAMES)


def test_a_known_failures_file_has_a_limit_of_globs(path):
    path.write_text("cipher/*\n" * 2001)
    with pytest.raises(CannotRunError, match="limit of 2000 globs"):
        read_known_failures(path, NAMES)


@SEEDED
@given(st.binary() | st.text("cipher/ab*?[]!-^\\# \n").map(str.encode))
def test_fuzz_known_failures(path, data):
    path.write_bytes(data)
    with contextlib.suppress(CannotRunError):
        assert read_known_failures(path, NAMES) <= NAMES


@SEEDED
@given(
    st.dictionaries(
        st.sampled_from(["version", "name", "profiles", "features", "instances", "device"]), values
    )
)
def test_fuzz_hello(changes):
    fields = {"version": 1, "name": "n", "backend": "b", "hardware": "h", **changes}
    with contextlib.suppress(ValueError):
        hello = parse_hello(fields)
        assert all(type(text) is str for text in (hello.name, *hello.profiles, *hello.features))
        assert type(fields["version"]) is int


@SEEDED
@given(st.dictionaries(st.text(), values, max_size=3))
def test_an_object_travels_as_one_line(fields):
    line = jsonlines.encode(fields)
    assert line.splitlines() == [line]
    assert jsonlines.decode(line) == fields


@SEEDED
@given(st.text("0123456789/-² ", max_size=5))
def test_fuzz_shards(text):
    with contextlib.suppress(CannotRunError):
        shard = parse_shard(text)
        assert 1 <= shard.index <= shard.count


@SEEDED
@given(st.integers(0, 40), st.integers(1, 9))
def test_shards_partition_the_cases(size, count):
    parts = [select(range(size), [], Shard(index + 1, count)) for index in range(count)]
    assert sorted(case for part in parts for case in part) == list(range(size))


@SEEDED
@given(st.text(st.characters(exclude_categories=())))
def test_printable_changes_only_what_is_not(text):
    assert printable(text).isprintable()
    assert (printable(text) == text) == text.isprintable()


@settings(SEEDED, max_examples=25)
@given(st.lists(st.binary().map(lambda word: word.replace(b"\0", b"'\\")), min_size=1))
def test_a_shell_reads_a_command_back_as_its_words(words):
    command = shell_command(["printf", r"%s\0", *map(os.fsdecode, words)])
    assert command.isprintable()
    assert subprocess.check_output(["bash", "-c", command]).split(b"\0")[:-1] == words


@pytest.mark.parametrize(
    ("declared", "big_page_bytes", "features"),
    [([], 8192, ("big-pages",)), (["big-pages"], 0, ())],
)
def test_big_pages_follow_from_the_geometry_alone(declared, big_page_bytes, features):
    fields = {"version": 1, "name": "n", "backend": "b", "hardware": "h", "features": declared}
    assert parse_hello(fields | {"device": {"big_page_bytes": big_page_bytes}}).features == features


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"name": "cipher/x", "request": {"op": "xor"}}, '"expect" must be an object'),
        ({"name": "device/x", "step": "RESET > OK"}, 'it needs "after"'),
        ({"name": "device/x", "geometry": [2] * 10, "step": "REST > OK"}, "is no operation"),
        ({"name": "runtime/x", "steps": ["open OK"]}, "is no step"),
    ],
)
def test_a_mistake_in_a_case_is_blamed_on_its_file(tmp_path, capsys, fields, cause):
    path = tmp_path / "mine.jsonl"
    path.write_text(case_file([fields | {"requirements": ["RESET"]}]))
    assert main(["--adapter", "false", "--cases", str(path)]) == 2
    said = capsys.readouterr().err
    assert f"{path}, line 2" in said
    assert cause in said
