/* Seals and opens a message in GPU memory, then copies it into a secure context and back.
 *
 *   cc round_trip.c -lcasemate -o round_trip
 */
#include <casemate/casemate.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>

static const char message[] = "Attack at dawn.";

static void fail(const char* cause) {
  fprintf(stderr, "round_trip: %s\n", cause);
  exit(EXIT_FAILURE);
}

static void check(casemate_status status) {
  if (status != CASEMATE_OK) fail(casemate_last_error());
}

static void seal_and_open(casemate_gpu* gpu) {
  unsigned char key[32];
  unsigned char iv[12];
  if (getentropy(key, sizeof key) != 0 || getentropy(iv, sizeof iv) != 0) fail("no entropy");
  casemate_gcm* gcm = NULL;
  check(casemate_gcm_create(gpu, key, sizeof key, NULL, &gcm));

  /* Seal in place, on the default stream. Memory from cudaMalloc or hipMalloc would do as well. */
  void* text = NULL;
  unsigned char tag[CASEMATE_TAG_BYTES];
  check(casemate_gpu_malloc(gpu, sizeof message, &text));
  check(casemate_gpu_memcpy(gpu, text, message, sizeof message, NULL));
  check(casemate_gcm_seal(gcm, iv, sizeof iv, NULL, 0, text, sizeof message, text, sizeof message,
                          tag, NULL));

  char opened[sizeof message];
  check(casemate_gcm_open(gcm, iv, sizeof iv, NULL, 0, text, sizeof message, tag, opened,
                          sizeof opened, NULL));
  printf("opened: %s\n", opened);

  tag[0] ^= 1;
  if (casemate_gcm_open(gcm, iv, sizeof iv, NULL, 0, text, sizeof message, tag, opened,
                        sizeof opened, NULL) != CASEMATE_INVALID_TAG) {
    fail("a changed tag was not refused");
  }
  printf("refused: %s\n", casemate_last_error());

  check(casemate_gpu_free(gpu, text));
  casemate_gcm_destroy(gcm);
}

static void copy_securely(casemate_gpu* gpu) {
  casemate_context* context = NULL;
  casemate_address address = 0;
  char copied[sizeof message];
  check(casemate_context_create(gpu, &context));
  check(casemate_malloc(context, sizeof message, &address));
  check(casemate_memcpy_htod(context, address, message, sizeof message));
  check(casemate_memcpy_dtoh(context, copied, address, sizeof message));
  printf("copied: %s\n", copied);
  check(casemate_free(context, address));
  casemate_context_destroy(context);
}

int main(void) {
  casemate_gpu* gpu = NULL;
  const casemate_gpu_info* info = NULL;
  check(casemate_gpu_open(NULL, CASEMATE_CURRENT_GPU, &gpu));
  check(casemate_gpu_get_info(gpu, &info));
  printf("%s (%s back end)\n", info->name, info->backend);
  seal_and_open(gpu);
  copy_securely(gpu);
  return EXIT_SUCCESS;
}
