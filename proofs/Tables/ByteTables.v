(** The byte tables of "CryptoGraphics: Secret Key Cryptography Using Graphics Cards": S, 2S and 3S,
    one after another. One table serves rows 1 and 2 of an entry, so this layout suits Te, in which
    they are equal, and not every table. *)

From Casemate Require Export Tables.Layout.
Local Open Scope N_scope.

Definition byte_table_at (T : table) (address : N) : byte :=
  let entry := T (low_byte (address mod 256)) in
  if address <? 256 then at1 entry else if address <? 512 then at0 entry else at3 entry.

Definition byte_tables : layout := {|
  image_size := 768;
  scatter T := after (map (fun address => (address, byte_table_at T address)) (range 768));
  gather m r i _ := rotl (each (fun start => load m (start + value i)) ⟨256, 0, 0, 512⟩) r |}.
