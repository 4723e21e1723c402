(** A batch is its messages, each answered as a request of its own. *)

From Casemate Require Export Oracle.Requests.
Local Open Scope N_scope.

(** The fields hold their parts end to end. Keys, IVs and tags are each of one length. *)
Record batch := Batch {
  keys : bytes; ivs : bytes; sizes : list N; texts : bytes;
  aad_sizes : list N; aads : bytes; tags : bytes }.

Record message := Message {
  its_key : bytes; its_iv : bytes; its_text : bytes; its_aad : bytes; its_tag : bytes }.

Fixpoint cut (sizes : list N) (X : bytes) : list bytes :=
  match sizes with
  | [] => []
  | n :: rest => firstn (N.to_nat n) X :: cut rest (skipn (N.to_nat n) X)
  end.

Definition adds_up (sizes : list N) (X : bytes) : bool := fold_left N.add sizes 0 =? size X.

Section Batch.
  Variable b : batch.

  Definition equal_sizes (X : bytes) : list N :=
    repeat (size X / N.of_nat (length (sizes b))) (length (sizes b)).

  Definition shares (X : bytes) : list bytes := cut (equal_sizes X) X.

  Definition shares_are (good : bytes -> bool) (X : bytes) : bool :=
    adds_up (equal_sizes X) X && forallb good (shares X).

  Definition messages : list message :=
    map (fun '(key, iv, text, aad, T) => Message key iv text aad T)
      (combine (combine (combine (combine (shares (keys b)) (shares (ivs b)))
        (cut (sizes b) (texts b))) (cut (aad_sizes b) (aads b))) (shares (tags b))).

  (** One message that is malformed refuses them all. One that is forged does not. *)
  Definition each_message (good_iv : bytes -> bool) (good_tags : bool) (answer : message -> reply)
      (join : list reply -> reply) : reply :=
    need shares_are is_key (keys b) else BadKeyLength;
    need shares_are good_iv (ivs b) else BadIvLength;
    need adds_up (sizes b) (texts b) && adds_up (aad_sizes b) (aads b) else BadRequest;
    need Nat.eqb (length (aad_sizes b)) (length (sizes b)) else BadRequest;
    need good_tags else BadTagLength;
    let replies := map answer messages in
    need forallb (fun r => match r with PartialBlock => false | _ => true end) replies
      else PartialBlock;
    join replies.

  Definition outputs : list reply -> bytes := flat_map (fun r =>
    match r with Data X | Sealed X _ | InvalidTag X => X | _ => [] end).

  Definition aes_batch (m : mode) (d : direction) : reply :=
    each_message (is_iv m) true (fun x => aes m d (its_key x) (its_iv x) (its_text x))
      (fun replies => Data (outputs replies)).

  Definition seal_batch : reply :=
    each_message is_gcm_iv true
      (fun x => gcm_seal (its_key x) (its_iv x) (its_aad x) (its_text x))
      (fun replies => Sealed (outputs replies)
                        (flat_map (fun r => match r with Sealed _ T => T | _ => [] end) replies)).

  Definition open_batch (in_place : bool) : reply :=
    each_message is_gcm_iv (shares_are is_tag (tags b))
      (fun x => gcm_open in_place (its_key x) (its_iv x) (its_aad x) (its_text x) (its_tag x))
      (fun replies => Opened (outputs replies)
                        (map (fun r => match r with Data _ => x01 | _ => x00 end) replies)).
End Batch.
