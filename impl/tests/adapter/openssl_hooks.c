// The skeleton's cipher hooks, filled in with OpenSSL.
#include <openssl/evp.h>
#include <openssl/modes.h>
#include <stdio.h>
#include <string.h>

#include "adapter.h"

void hello(void) {
  put_text("name", "a \"filled\" skeleton");
  put_text("backend", "openssl");
  put_text("hardware", "CPU");
  begin_list("profiles");
  put_text(NULL, "cipher");
  end();
}

static EVP_CIPHER_CTX* start(Mode mode, Bytes key, const uint8_t* iv, bool encrypt) {
  static const char* const names[] = {"ECB", "CBC", "CTR", "OFB"};
  char name[32];
  snprintf(name, sizeof name, "AES-%d-%s", (int)key.size * 8, names[mode]);
  EVP_CIPHER_CTX* const context = EVP_CIPHER_CTX_new();
  EVP_CipherInit_ex(context, EVP_get_cipherbyname(name), NULL, key.data, iv, encrypt);
  EVP_CIPHER_CTX_set_padding(context, 0);
  return context;
}

static void encrypt_block(const uint8_t in[16], uint8_t out[16], const void* context) {
  EVP_Cipher((EVP_CIPHER_CTX*)context, out, in, 16);
}

// Not through EVP, which limits the length of an IV.
static const char* gcm(const Message* m) {
  EVP_CIPHER_CTX* const block = start(ECB, m->key, NULL, true);
  GCM128_CONTEXT* const context = CRYPTO_gcm128_new(block, encrypt_block);
  const Bytes text = scratch(m->in.size);
  bool valid = true;
  CRYPTO_gcm128_setiv(context, m->iv.data, m->iv.size);
  CRYPTO_gcm128_aad(context, m->aad.data, m->aad.size);
  if (m->decrypt) {
    CRYPTO_gcm128_decrypt(context, m->in.data, text.data, text.size);
    valid = CRYPTO_gcm128_finish(context, m->tag.data, m->tag.size) == 0;
  } else {
    CRYPTO_gcm128_encrypt(context, m->in.data, text.data, text.size);
    CRYPTO_gcm128_tag(context, m->tag.data, m->tag.size);
  }
  CRYPTO_gcm128_release(context);
  EVP_CIPHER_CTX_free(block);
  if (valid) memcpy(m->out, text.data, text.size);
  if (!valid && m->out != m->in.data) memset(m->out, 0, text.size);
  return valid ? NULL : "INVALID_TAG";
}

const char* cipher_message(const Message* m) {
  if (m->key.size != 16 && m->key.size != 24 && m->key.size != 32) return "BAD_KEY_LENGTH";
  if (m->mode == GCM ? m->iv.size == 0 : m->iv.size != (m->mode == ECB ? 0 : 16)) {
    return "BAD_IV_LENGTH";
  }
  if (m->mode <= CBC && m->in.size % 16 != 0) return "PARTIAL_BLOCK";
  if (m->mode == GCM) return m->tag.size == 16 ? gcm(m) : "BAD_TAG_LENGTH";
  EVP_CIPHER_CTX* const context = start(m->mode, m->key, m->iv.data, !m->decrypt);
  int written = 0;
  EVP_CipherUpdate(context, m->out, &written, m->in.data, (int)m->in.size);
  EVP_CIPHER_CTX_free(context);
  return NULL;
}

void cipher_xor(Bytes in, const uint8_t* keystream, uint8_t* out) {
  for (size_t i = 0; i < in.size; ++i) out[i] = in.data[i] ^ keystream[i];
}
