------------------------------ MODULE Geometry ------------------------------
(* The sizes of a device, and how checks compose. *)
EXTENDS Integers, Sequences, FiniteSets

CONSTANTS
    UnprotectedPages, ProtectedPages, HiddenPages,
    DirectoryEntries, TableEntries, ChannelCount,
    PageCells,  \* A cell stands for some bytes. Addresses and sizes count cells.
    MaxCells    \* MAX_INLINE_BYTES and MAX_CHUNK_BYTES

Span(first, count) == first .. (first + count - 1)
Range(f) == {f[x] : x \in DOMAIN f}

(* Graviton 5.3, "Memory regions". *)
Unprotected == Span(0, UnprotectedPages)
Protected   == Span(UnprotectedPages, ProtectedPages)
Hidden      == Span(UnprotectedPages + ProtectedPages, HiddenPages)
Pages       == Span(0, UnprotectedPages + ProtectedPages + HiddenPages)
NoPage      == -1

Channels     == Span(0, ChannelCount)
Indices      == Span(0, DirectoryEntries)
Entries      == Span(0, TableEntries)
VirtualPages == Span(0, DirectoryEntries * TableEntries)

IndexOf(virtual) == virtual \div TableEntries
EntryOf(virtual) == virtual % TableEntries
PageOf(cell)     == cell \div PageCells
CellsOf(page)    == Span(page * PageCells, PageCells)
Cells            == UNION {CellsOf(p) : p \in Pages}

(* A check yields "OK" or the name of a refusal. In `a ++ b`, b counts only if a passes. *)
Refuse(status, condition) == IF condition THEN status ELSE "OK"
first ++ next == IF first = "OK" THEN next ELSE first
=============================================================================
