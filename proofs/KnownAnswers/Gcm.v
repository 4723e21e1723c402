(** Test cases from Appendix B of "The Galois/Counter Mode of Operation (GCM)" by McGrew and
    Viega. SP 800-38D prints none. *)

From Casemate Require Import Standards.Aes Standards.Gcm KnownAnswers.Hex.

Definition seals (key IV P A : bytes) (C T : string) : Prop :=
  GCM_AE (AES key) IV P A = (hex C, hex T) /\ GCM_AD (AES key) IV (hex C) A (hex T) = Some P.

Example test_case_1 : seals (zeros 16) (zeros 12) [] [] "" "58e2fccefa7e3061367f1d57a4e7455a".
Proof. now vm_compute. Qed.

Example test_case_2 : seals (zeros 16) (zeros 12) (zeros 16) []
  "0388dace60b6a392f328c2b971b2fe78" "ab6e47d42cec13bdf53a67b21257bddf".
Proof. now vm_compute. Qed.

Definition K := hex "feffe9928665731c6d6a8f9467308308".
Definition IV := hex "cafebabefacedbaddecaf888".
Definition A := hex "feedfacedeadbeeffeedfacedeadbeefabaddad2".
Definition P := hex "d9313225f88406e5a55909c5aff5269a 86a7a9531534f7da2e4c303d8a318a72
                     1c3c0c95956809532fcf0e2449a6b525 b16aedf5aa0de657ba637b39".

Example test_case_4 : seals K IV P A
  "42831ec2217774244b7221b784d0d49c e3aa212f2c02a4e035c17e2329aca12e
   21d514b25466931c7d8f6a5aac84aa05 1ba30b396a0aac973d58e091"
  "5bc94fbc3221a5db94fae95ae7121a47".
Proof. now vm_compute. Qed.

Example test_case_5 : seals K (firstn 8 IV) P A
  "61353b4c2806934a777ff51fa22a4755 699b2a714fcdc6f83766e5f97b6c7423
   73806900e49f24b22b097544d4896b42 4989b5e1ebac0f07c23f4598"
  "3612d2e79e3b0785561be14aaca2fccb".
Proof. now vm_compute. Qed.

Example test_case_6 : seals K
  (hex "9313225df88406e555909c5aff5269aa 6a7a9538534f7da1e4c303d2a318a728
        c3c0c95156809539fcf0e2429a6b5254 16aedbf5a0de6a57a637b39b") P A
  "8ce24998625615b603a033aca13fb894 be9112a5c3a211a8ba262a3cca7e2ca7
   01e4a9a4fba43c90ccdcb281d48c7c6f d62875d2aca417034c34aee5"
  "619cc5aefffe0bfa462af43c1699d050".
Proof. now vm_compute. Qed.

Example test_case_10 : seals (K ++ firstn 8 K) IV P A
  "3980ca0b3c00e841eb06fac4872a2757 859e1ceaa6efd984628593b40ca1e19c
   7d773d00c144c525ac619d18c84a3f47 18e2448b2fe324d9ccda2710"
  "2519498e80f1478f37ba55bd6d27618c".
Proof. now vm_compute. Qed.

Example test_case_16 : seals (K ++ K) IV P A
  "522dc1f099567d07f47f37a32a84427d 643a8cdcbfe5c0c97598a2bd2555d1aa
   8cb08e48590dbb3da7b08b1056828838 c5f61e6393ba7a0abcc9f662"
  "76fc6ece0f4e1768cddf8853bb2d551b".
Proof. now vm_compute. Qed.
