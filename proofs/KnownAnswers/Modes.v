(** Appendix F of SP 800-38A. *)

From Casemate Require Import Standards.Aes Standards.Modes KnownAnswers.Hex.

Definition key128 := hex "2b7e151628aed2a6abf7158809cf4f3c".
Definition key192 := hex "8e73b0f7da0e6452c810f32b809079e562f8ead2522c6b7b".
Definition key256 := hex "603deb1015ca71be2b73aef0857d77811f352c073b6108d72d9810a30914dff4".
Definition T1 := hex_block "f0f1f2f3f4f5f6f7f8f9fafbfcfdfeff".
Definition IV := hex_block "000102030405060708090a0b0c0d0e0f".
Definition P := hex "6bc1bee22e409f96e93d7e117393172a ae2d8a571e03ac9c9eb76fac45af8e51
                     30c81c46a35ce411e5fbc1191a0a52ef f69f2445df4f9b17ad2b417be66c3710".

Example F_1_1_and_F_1_2 :
  let C := hex "3ad77bb40d7a3660a89ecaf32466ef97 f5d3d58503b9699de785895a96fdbaaf
                43b1cd7f598ece23881b00e3ed030688 7b0c785e27e8ad3f8223207104725dd4" in
  ECB (AES key128) P = C /\ ECB (InvAES key128) C = P.
Proof. now vm_compute. Qed.

Definition cbc_gives (key C : bytes) : Prop :=
  CBC_encrypt (AES key) IV P = C /\ CBC_decrypt (InvAES key) IV C = P.

Definition ofb_gives (key C : bytes) : Prop := OFB (AES key) IV P = C /\ OFB (AES key) IV C = P.

Example F_2_1_and_F_2_2 : cbc_gives key128
  (hex "7649abac8119b246cee98e9b12e9197d 5086cb9b507219ee95db113a917678b2
        73bed6b8e3c1743b7116e69e22229516 3ff1caa1681fac09120eca307586e1a7").
Proof. now vm_compute. Qed.

Example F_2_3_and_F_2_4 : cbc_gives key192
  (hex "4f021db243bc633d7178183a9fa071e8 b4d9ada9ad7dedf4e5e738763f69145a
        571b242012fb7ae07fa9baac3df102e0 08b0e27988598881d920a9e64f5615cd").
Proof. now vm_compute. Qed.

Example F_2_5_and_F_2_6 : cbc_gives key256
  (hex "f58c4c04d6e5f1ba779eabfb5f7bfbd6 9cfc4e967edb808d679f777bc6702c7d
        39f23369a9d9bacfa530e26304231461 b2eb05e2c39be9fcda6c19078c6a9d1b").
Proof. now vm_compute. Qed.

Example F_4_1_and_F_4_2 : ofb_gives key128
  (hex "3b3fd92eb72dad20333449f8e83cfb4a 7789508d16918f03f53c52dac54ed825
        9740051e9c5fecf64344f7a82260edcc 304c6528f659c77866a510d9c1d6ae5e").
Proof. now vm_compute. Qed.

Example F_4_3_and_F_4_4 : ofb_gives key192
  (hex "cdc80d6fddf18cab34c25909c99a4174 fcc28b8d4c63837c09e81700c1100401
        8d9a9aeac0f6596f559c6d4daf59a5f2 6d9f200857ca6c3e9cac524bd9acc92a").
Proof. now vm_compute. Qed.

Example F_4_5_and_F_4_6 : ofb_gives key256
  (hex "dc7e84bfda79164b7ecd8486985d3860 4febdc6740d20b3ac88f6ad82a4fb08d
        71ab47a086e86eedf39d1c5bba97c408 0126141d67f37be8538f5a8be740e484").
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
