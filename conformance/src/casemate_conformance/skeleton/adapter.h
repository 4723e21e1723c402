// An adapter for casemate-conform, in C11 with nothing but its standard library.
//
//   hooks.c    Yours to fill in. It is the only file that knows your implementation.
//   adapter.c  Turns each operation into calls of the hooks.
//   line.c     Reads requests and writes replies. It trusts the runner to send valid JSON.
//   hash.c     SHAKE128 and SHA-256, for large texts. They guard no secret.
#ifndef ADAPTER_H
#define ADAPTER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  uint8_t* data;
  size_t size;
} Bytes;

// A value in the request, or NULL for a missing one. The as_ functions refuse a wrong one.
typedef const char* Json;

Json request(void);
Json field(const char* key);  // of the request
Json member(Json object, const char* key);
Json first(Json list);  // NULL if it is empty
Json next(Json item);   // NULL after the last
bool is_text(Json value, const char* text);
bool is_true(Json value);
uint64_t as_number(Json value);
Bytes as_bytes(Json value);  // from hex or a generator
Bytes scratch(size_t size);  // like those of as_bytes, they last until the reply has gone

// These add to the reply. Within a list, the key is NULL.
void put_text(const char* key, const char* text);
void put_number(const char* key, uint64_t number);
void put_bytes(const char* key, Bytes bytes);
void put_output(Bytes bytes);  // "data" or "sha256", as the request asks
void begin_object(const char* key);
void begin_list(const char* key);
void end(void);
_Noreturn void refuse(const char* code, const char* message);

void serve(void (*answer)(void));  // until the input ends
void shake128(Bytes seed, Bytes out);
void sha256(Bytes in, uint8_t out[32]);

// The hooks, which hooks.c describes.

typedef enum { ECB, CBC, CTR, OFB, GCM } Mode;

typedef struct {
  Mode mode;
  bool decrypt;
  Bytes key, iv, aad, in;
  uint8_t* out;  // as long as `in`; it may be in.data
  Bytes tag;     // GCM writes its 16 bytes to seal, and checks it to open
} Message;

void hello(void);
void other_operation(void);

const char* cipher_message(const Message* message);
void cipher_xor(Bytes in, const uint8_t* keystream, uint8_t* out);

void device_reset(void);
uint32_t device_mmio_read(uint64_t address, uint32_t size, Bytes* data);
uint32_t device_mmio_write(uint64_t address, Bytes data);
uint32_t device_mmio_bind(uint32_t channel, uint32_t page);
Bytes device_submit(uint32_t channel, Bytes message);
uint32_t device_error_register(void);
void device_host_read(uint64_t address, Bytes into);
void device_host_write(uint64_t address, Bytes data);
Bytes device_module(bool auth_dec);

void runtime_reset(void);
void runtime_call(void);
void runtime_answer(void);
void runtime_events(bool at_least_one);
Bytes runtime_output(uint64_t call);
void runtime_host_read(uint64_t address, Bytes into);
void runtime_host_write(uint64_t address, Bytes data);

#endif
