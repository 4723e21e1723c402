(** Appendix F of SP 800-38A. *)

From Casemate Require Import Standards.Aes Standards.Modes KnownAnswers.Hex.

Definition key128 := hex "2b7e151628aed2a6abf7158809cf4f3c".
Definition key192 := hex "8e73b0f7da0e6452c810f32b809079e562f8ead2522c6b7b".
Definition key256 := hex "603deb1015ca71be2b73aef0857d77811f352c073b6108d72d9810a30914dff4".
Definition T1 := hex_block "f0f1f2f3f4f5f6f7f8f9fafbfcfdfeff".
Definition P := hex "6bc1bee22e409f96e93d7e117393172a ae2d8a571e03ac9c9eb76fac45af8e51
                     30c81c46a35ce411e5fbc1191a0a52ef f69f2445df4f9b17ad2b417be66c3710".

Example F_1_1_and_F_1_2 :
  let C := hex "3ad77bb40d7a3660a89ecaf32466ef97 f5d3d58503b9699de785895a96fdbaaf
                43b1cd7f598ece23881b00e3ed030688 7b0c785e27e8ad3f8223207104725dd4" in
  ECB (AES key128) P = C /\ ECB (InvAES key128) C = P.
Proof. now vm_compute. Qed.

Example F_5_1 : CTR (AES key128) T1 P =
  hex "874d6191b620e3261bef6864990db6ce 9806f66b7970fdff8617187bb9fffdff
       5ae4df3edbd5d35e5b4f09020db03eab 1e031dda2fbe03d1792170a0f3009cee".
Proof. now vm_compute. Qed.

Example F_5_3 : CTR (AES key192) T1 P =
  hex "1abc932417521ca24f2b0459fe7e6e0b 090339ec0aa6faefd5ccc2c6f4ce8e94
       1e36b26bd1ebc670d1bd1d665620abf7 4f78a7f6d29809585a97daec58c6b050".
Proof. now vm_compute. Qed.

Example F_5_5 : CTR (AES key256) T1 P =
  hex "601ec313775789a5b7a7f504bbf3d228 f443e3ca4d62b59aca84e990cacaf5c5
       2b0930daa23de94ce87017ba2d84988d dfc9c58db67aada613c2dd08457941a6".
Proof. now vm_compute. Qed.

(** The appendix carries only 8 bits. These are ours. *)
Example counters_wrap :
  let ones := hex_block "ffffffff ffffffff ffffffff ffffffff" in
  inc 128 ones = zero_block /\ inc 32 ones = hex_block "ffffffff ffffffff ffffffff 00000000".
Proof. now vm_compute. Qed.
