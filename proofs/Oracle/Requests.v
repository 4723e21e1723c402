(** The answer to each request of the [cipher] profile, refusals included. *)

From Casemate Require Export Standards.Aes Standards.Gcm Tables.TableAes Tables.Banked Tables.Sg4.
Local Open Scope N_scope.

Inductive direction := Encrypt | Decrypt.

Inductive reply :=
| Data (data : bytes)
| Sealed (data tag : bytes)
| BadKeyLength
| BadIvLength
| PartialBlock
| BadTagLength
(** [output] is what the caller's zeroed output buffer holds afterwards. *)
| InvalidTag (output : bytes).

(** The checks run in the order in which they are written. *)
Local Notation "'need' condition 'else' refusal ; rest" := (if condition then rest else refusal)
  (at level 200, right associativity, only parsing).

Definition is_key (key : bytes) : bool := existsb (N.eqb (size key)) [16; 24; 32].

Definition ecb (d : direction) (key data : bytes) : reply :=
  need is_key key else BadKeyLength;
  need size data mod 16 =? 0 else PartialBlock;
  let w := KeyExpansion key in
  Data (ECB (match d with Encrypt => Cipher w | Decrypt => InvCipher w end) data).

Definition ctr (key iv data : bytes) : reply :=
  need is_key key else BadKeyLength;
  need size iv =? 16 else BadIvLength;
  Data (CTR (Cipher (KeyExpansion key)) (block_of iv) data).

Definition gcm_seal (key iv aad data : bytes) : reply :=
  need is_key key else BadKeyLength;
  need 0 <? size iv else BadIvLength;
  let '(C, T) := GCM_AE (Cipher (KeyExpansion key)) iv data aad in
  Sealed C T.

Definition gcm_open (key iv aad data T : bytes) : reply :=
  need is_key key else BadKeyLength;
  need 0 <? size iv else BadIvLength;
  need size T =? 16 else BadTagLength;
  match GCM_AD (Cipher (KeyExpansion key)) iv data aad T with
  | Some P => Data P
  | None => InvalidTag (zeros (size data))
  end.

Definition table_for (d : direction) : table := match d with Encrypt => Te | Decrypt => Td end.

Definition table_image (L : layout) (d : direction) : reply := Data (image L (table_for d)).

(** Every row, index and lane below 64, the lane varying fastest. *)
Definition table_gather (L : layout) (d : direction) : reply :=
  let m := scatter L (table_for d) in
  Data (flat_map (fun '(r, i, lane) => items (gather L m r i lane))
                 (list_prod (list_prod (range 4) all_bytes) (range 64))).
