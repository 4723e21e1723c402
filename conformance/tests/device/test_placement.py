import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from casemate_conformance.device.placement import MODEL_FIELDS, Placement
from casemate_conformance.errors import CaseError

MODEL = [2, 14, 1, 3, 4, 5]
devices = st.fixed_dictionaries(
    {name: st.integers(least, 2**16) for name, least in zip(MODEL_FIELDS, MODEL, strict=True)}
    | {
        "page_bytes": st.sampled_from([4096, 2**21]),
        "big_page_bytes": st.just(0),
        "host_bytes": st.integers(2**16, 2**40),
    }
)
widths = st.sampled_from(["narrow", "wide", "bulk"])
quickly = settings(derandomize=True, database=None, deadline=None)


@quickly
@given(devices)
def test_pages_keep_their_order_and_reach_each_regions_ends(device):
    pages = [Placement(MODEL, "narrow", {"device": device}).page(page) for page in range(19)]
    assert pages == sorted(set(pages))
    protected = device["unprotected_pages"]
    hidden = protected + device["protected_pages"]
    assert pages[:3] == [0, protected - 1, protected]
    assert pages[15:18] == [hidden - 1, hidden, hidden + device["hidden_pages"]]


@quickly
@given(devices, widths)
def test_virtual_cells_meet_at_the_real_boundaries(device, cells):
    place = Placement(MODEL, cells, {"device": device})
    table_bytes = device["table_entries"] * device["page_bytes"]
    assert place.virtual_address(8) == table_bytes
    assert place.virtual_address(24) == device["directory_entries"] * table_bytes
    for last in (1, 5, 7, 9, 23):
        assert place.virtual_address(last) + place.cell_bytes == place.virtual_address(last + 1)
    assert place.virtual_address(26) + place.cell_bytes == 2**64


@quickly
@given(devices, widths)
def test_the_last_chunk_ends_where_host_memory_does(device, cells):
    place = Placement(MODEL, cells, {"device": device})
    assert place.host_address("last", 2) >= 0
    assert place.host_address("last", 2) + 2 * place.cell_bytes + 16 == device["host_bytes"]


@pytest.mark.parametrize(
    "hello",
    [{}, {"device": []}, {"device": {"page_bytes": "4096"}}, {"device": {"page_bytes": 64}}],
)
def test_a_missing_or_small_geometry_is_named(hello):
    with pytest.raises(CaseError, match=r"device\.page_bytes is .* 4096 or more"):
        Placement(MODEL, "narrow", hello)
