(** The worked examples of FIPS 197. *)

From Casemate Require Import Standards.Aes KnownAnswers.Hex.

Example section_4_2 : x57 • x13 = xfe.
Proof. now vm_compute. Qed.

Example section_5_1_1 : SBox x53 = xed.
Proof. now vm_compute. Qed.

(** * Appendix A: the last four words of each key expansion *)

Definition expands (key last : string) : Prop := last_key (KeyExpansion (hex key)) = hex_block last.

Example appendix_A_1 : expands
  "2b7e1516 28aed2a6 abf71588 09cf4f3c"
  "d014f9a8 c9ee2589 e13f0cc8 b6630ca6".
Proof. now vm_compute. Qed.

Example appendix_A_2 : expands
  "8e73b0f7 da0e6452 c810f32b 809079e5 62f8ead2 522c6b7b"
  "e98ba06f 448c773c 8ecc7204 01002202".
Proof. now vm_compute. Qed.

Example appendix_A_3 : expands
  "603deb10 15ca71be 2b73aef0 857d7781 1f352c07 3b6108d7 2d9810a3 0914dff4"
  "fe4890d1 e6188d0b 046df344 706c631e".
Proof. now vm_compute. Qed.

(** * Appendix B, and Appendix C of the 2001 edition, in both directions *)

Definition enciphers (key input output : string) : Prop :=
  AES (hex key) (hex_block input) = hex_block output /\
  InvAES (hex key) (hex_block output) = hex_block input.

Example appendix_B : enciphers
  "2b7e151628aed2a6abf7158809cf4f3c"
  "3243f6a8885a308d313198a2e0370734" "3925841d02dc09fbdc118597196a0b32".
Proof. now vm_compute. Qed.

Example appendix_C_1 : enciphers
  "000102030405060708090a0b0c0d0e0f"
  "00112233445566778899aabbccddeeff" "69c4e0d86a7b0430d8cdb78070b4c55a".
Proof. now vm_compute. Qed.

Example appendix_C_2 : enciphers
  "000102030405060708090a0b0c0d0e0f1011121314151617"
  "00112233445566778899aabbccddeeff" "dda97ca4864cdfe06eaf70a0ec0d7191".
Proof. now vm_compute. Qed.

Example appendix_C_3 : enciphers
  "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f"
  "00112233445566778899aabbccddeeff" "8ea2b7ca516745bfeafc49904b496089".
Proof. now vm_compute. Qed.
