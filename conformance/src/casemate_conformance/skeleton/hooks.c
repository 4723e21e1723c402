// Fill in each HOOK of the profiles that you serve, and leave the others. Report what your
// implementation does, and judge nothing. Print logs to stderr only.
#include "adapter.h"

#define HOOK() refuse("UNSUPPORTED", __func__)

// NOLINTBEGIN(misc-unused-parameters): an empty hook uses none
#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wunused-parameter"
#endif

void hello(void) {
  put_text("name", "skeleton");
  put_text("backend", "none");
  put_text("hardware", "no hardware yet");
  begin_list("profiles");
  put_text(NULL, "cipher");  // and "device", and "runtime"
  end();
  // Each of those two also wants an object under its name, with the fields of $defs/hello in its
  // schema:  begin_object("device"); put_number("page_bytes", 4096); ... end();
}

// Those of optional features, such as "table_image". Tell them by is_text(field("op"), ...).
void other_operation(void) { refuse("UNSUPPORTED", "there is no such operation"); }

// The cipher profile.

// Returns NULL, or the first of these that applies: "BAD_KEY_LENGTH", "BAD_IV_LENGTH",
// "PARTIAL_BLOCK", "BAD_TAG_LENGTH", "INVALID_TAG". After the last, `out` must be zeros, or in
// place still the ciphertext. If you have a call for batches, use it in adapter.c's `batch`.
const char* cipher_message(const Message* message) { HOOK(); }

void cipher_xor(Bytes in, const uint8_t* keystream, uint8_t* out) { HOOK(); }

// The device profile. A uint32_t result is the number of a Status, which is 0 for OK.

void device_reset(void) { HOOK(); }

// Sets *data only if the device allows the read. The size may be absurd.
uint32_t device_mmio_read(uint64_t address, uint32_t size, Bytes* data) { HOOK(); }

uint32_t device_mmio_write(uint64_t address, Bytes data) { HOOK(); }

uint32_t device_mmio_bind(uint32_t channel, uint32_t page) { HOOK(); }

// The device's reply, once the command has finished.
Bytes device_submit(uint32_t channel, Bytes message) { HOOK(); }

uint32_t device_error_register(void) { HOOK(); }

// The address is an offset into the host memory that the device reaches.
void device_host_read(uint64_t address, Bytes into) { HOOK(); }

void device_host_write(uint64_t address, Bytes data) { HOOK(); }

// The machine code of the device's AuthDec, or else of a module with the kernel `move`.
Bytes device_module(bool auth_dec) { HOOK(); }

// The runtime profile. Your runtime's driver turns its requests into events, and waits for answers.

// Drops the context, its calls and their events.
void runtime_reset(void) { HOOK(); }

// Begins the call that field("call") names, and does not wait for its end.
void runtime_call(void) { HOOK(); }

// Hands the request, which is the answer to an event, to whoever waits for it.
void runtime_answer(void) { HOOK(); }

// Puts each new event: begin_object(NULL); put_text("event", ...); ... end();
void runtime_events(bool at_least_one) { HOOK(); }

// The host buffer of the call with this id.
Bytes runtime_output(uint64_t call) { HOOK(); }

// The address is an offset into the host memory that the runtime shares with its device.
void runtime_host_read(uint64_t address, Bytes into) { HOOK(); }

void runtime_host_write(uint64_t address, Bytes data) { HOOK(); }
// NOLINTEND(misc-unused-parameters)
