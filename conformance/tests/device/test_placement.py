import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from casemate_conformance.cases import load_cases
from casemate_conformance.device.placement import HIGH, TOP, Model, Placement, counter
from casemate_conformance.errors import CaseError
from casemate_conformance.geometry import NEEDS, ROOMY

MODEL = Model(2, 14, 1, 3, 4, 5, big_pages=2, modules=2, page_cells=2, max_cells=2)
SMALLEST = {"page_bytes": 4096, "big_page_bytes": 8192, "host_bytes": 65536} | MODEL._asdict()
quickly = settings(derandomize=True, database=None, deadline=None)


@st.composite
def placements(draw, bigs=(False, True)):
    page_bytes, big_pages = draw(st.sampled_from([4096, 2**21])), draw(st.sampled_from([2, 32]))
    device = {
        name: big_pages * draw(st.integers(512, 2**16))
        for name in ("unprotected_pages", "protected_pages", "table_entries")
    }
    device |= {
        name: draw(st.integers(5, 99)) for name in ("hidden_pages", "directory_entries", "channels")
    }
    device |= {"page_bytes": page_bytes, "big_page_bytes": big_pages * page_bytes}
    device |= {"host_bytes": draw(st.integers(2**20, 2**40))}
    image_bytes = draw(st.sampled_from([0, 100, 70_000]))
    cells = draw(st.sampled_from(["narrow", "wide", "bulk"]))
    place = Placement(
        MODEL, {"device": device}, cells, image_bytes=image_bytes, big=draw(st.sampled_from(bigs))
    )
    assert 2 * max(image_bytes, place.cell_bytes) <= place.run * page_bytes
    return place


@quickly
@given(placements(bigs=[False]))
def test_runs_keep_their_order_and_reach_each_regions_ends(place):
    pages = [place.page(page) for page in range(19)]
    assert all(a + place.run <= b for a, b in itertools.pairwise(pages[:17]))
    protected = place.geometry["unprotected_pages"]
    hidden = protected + place.geometry["protected_pages"]
    assert pages[:3] == [0, protected - place.run, protected]
    assert pages[15:18] == [hidden - place.run, hidden, hidden + place.geometry["hidden_pages"]]


@quickly
@given(placements())
def test_virtual_cells_meet_at_the_real_boundaries(place):
    table_bytes = place.geometry["table_entries"] * place.geometry["page_bytes"]
    assert place.virtual_address(8) == table_bytes
    assert place.virtual_address(24) == place.geometry["directory_entries"] * table_bytes
    for last in (1, 5, 7, 9, 23):
        assert place.virtual_address(last, 2) + place.cell_bytes == place.virtual_address(last + 1)
    assert place.virtual_address(26) + place.cell_bytes == 2**64
    assert place.virtual_address(HIGH + 7) == 2**63 + place.virtual_address(7)


@quickly
@given(placements(bigs=[True]), st.integers(0, 15))
def test_a_big_page_is_its_two_small_ones_and_only_an_even_one_is_aligned(place, page):
    pages = place.geometry["big_page_bytes"] // place.geometry["page_bytes"]
    starts = place.listed([page], big=True)
    assert len(starts) == place.entries(0, 1, big=True)[1]
    assert {start % pages == 0 for start in starts} == {page % 2 == 0}
    assert (place.entries(page % 2, 0, big=True)[0] % pages == 0) == (page % 2 == 0)
    if page % 2 == 0:
        covered = [start + i for start in starts for i in range(pages)]
        assert sorted(covered) == sorted(place.listed([page, page + 1], big=False))


@quickly
@given(placements())
def test_a_range_that_would_not_be_adjacent_is_not_placed(place):
    with pytest.raises(ValueError, match="not adjacent"):
        place.entries(1, 2, big=False)
    with pytest.raises(ValueError, match="not adjacent"):
        place.virtual_address(3, 2)


@quickly
@given(placements(), st.integers(1, 4096))
def test_the_last_place_ends_where_host_memory_does(place, size):
    assert place.host_address("last", size) + size == place.geometry["host_bytes"]
    assert place.host_address("beyond", size) + size == place.geometry["host_bytes"] + 1
    assert place.host_address("far", size) + size == 2**64


@pytest.mark.parametrize("hello", [{}, {"device": []}, {"device": {"page_bytes": "4096"}}])
def test_a_missing_geometry_is_named(hello):
    with pytest.raises(CaseError, match=r"device\.page_bytes is .* a size"):
        Placement(MODEL, hello)


@pytest.mark.parametrize("name", ["page_bytes", "big_page_bytes", "host_bytes", *Model._fields[:6]])
def test_a_size_that_is_too_small_is_named(name):
    Placement(MODEL, {"device": SMALLEST}, big=True)
    with pytest.raises(CaseError, match=rf"device\.{name} is .* {SMALLEST[name]} or more"):
        Placement(MODEL, {"device": SMALLEST | {name: SMALLEST[name] - 1}}, big=True)


@quickly
@given(placements(bigs=[False]), st.sampled_from([1, 3, 4, 5]))
def test_a_high_bit_puts_a_good_number_past_the_devices_last(place, high):
    sizes = place.geometry
    pages = sizes["unprotected_pages"] + sizes["protected_pages"] + sizes["hidden_pages"]
    virtual = sizes["directory_entries"] * sizes["table_entries"]
    limits = {place.virtual_page: virtual, place.virtual_address: virtual * sizes["page_bytes"]}
    limits |= {place.physical_address: pages * sizes["page_bytes"]}
    if high != 5:  # these have only 32 bits
        limits |= {place.channel: sizes["channels"], place.page: pages, place.module: 4096}
    for placed, limit in limits.items():
        added = placed(high * HIGH + 1) - placed(1)
        assert added >= limit
        assert added.bit_count() == 1
        assert high != 3 or added < 2 * limit


def test_counters_keep_their_order_up_to_the_last():
    numbers = [0, 65536, HIGH - 1, HIGH, HIGH + 1, TOP - 1, TOP]
    assert list(map(counter, numbers)) == [
        0,
        65536,
        2**32 - 1,
        2**32,
        2**32 + 1,
        2**64 - 2,
        2**64 - 1,
    ]


def test_the_cells_in_the_middle_of_a_page_touch_in_pairs():
    place = Placement(MODEL._replace(page_cells=6), {"device": SMALLEST})
    starts = [place.virtual_address(cell) for cell in range(7)]
    assert starts == [0, 1365 - 19, 1365, 2730 - 19, 2730, 4096 - 19, 4096]
    assert place.extent([2], 6) == 4096
    with pytest.raises(ValueError, match="not adjacent"):
        place.virtual_address(2, 2)


@pytest.mark.parametrize(("protected", "count"), [(14 * 333, 333), (10**6, 333), (14 * 50, 50)])
def test_a_page_fills_a_table_if_the_device_has_the_pages(protected, count):
    device = SMALLEST | {"table_entries": 333, "protected_pages": protected}
    place = Placement(MODEL._replace(table_entries=1), {"device": device}, "table")
    assert place.entries(1, 1, big=False) == (333, count)
    assert len(set(place.listed([5], big=False))) == count


def test_no_vector_needs_more_than_the_adapters_page_says():
    documented = dict(zip(Model._fields, (2, 24, 1, 3, 8, 6, 2), strict=False))
    for case in load_cases("device"):
        if "geometry" in case.fields:
            model = Model(*case.fields["geometry"])._asdict()
            most = documented | (NEEDS[ROOMY] if ROOMY in case.features else {})
            assert all(model[name] <= most[name] for name in most), case.name
