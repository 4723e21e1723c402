(** The layout [banked]: a copy of each entry in each bank, so that a lane reads only its own. *)

From Casemate Require Export Tables.Layout.
Local Open Scope N_scope.

(** The tables of the first [stored] rows are in memory. The others are made by rotation. *)
Record shape := Shape { banks : N; stored : N }.

(** banked-32x4, banked-32x2, banked-64x1 and banked-1x1. *)
Definition shapes : list shape := [Shape 32 4; Shape 32 2; Shape 64 1; Shape 1 1].

Section Banked.
  Variable s : shape.

  (** Where bank [b] holds entry [i] of table [t]. Entries are at most 256 bytes apart, so that
      one byte permutation builds an address. Tables that do not fit start 64 KiB further on. *)
  Definition banked_address (t i b : N) : N :=
    let start := t * 4 * banks s in
    start / 256 * 65536 + i * N.min (4 * banks s * stored s) 256 + start mod 256 + 4 * b.

  Definition banked_stores (T : table) : list (N * byte) :=
    flat_map (fun '(t, i) =>
      let entry := rotl (T (low_byte i)) t in
      map (fun '(b, k) => (banked_address t i b + k, byte_at entry k))
          (list_prod (range (banks s)) (range 4)))
      (list_prod (range (stored s)) (range 256)).

  (** The address of the one word that a look-up reads. *)
  Definition banked_read (r : N) (i : byte) (lane : N) : N :=
    banked_address (r mod stored s) (value i) (lane mod banks s).

  Definition banked : layout := {|
    image_size := 1024 * banks s * stored s;
    scatter T := after (banked_stores T);
    gather m r i lane := rotl (load_word m (banked_read r i lane)) (r - r mod stored s) |}.
End Banked.
