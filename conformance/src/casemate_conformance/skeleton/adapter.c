// The operations of the adapter protocol, as calls of the hooks.
#include "adapter.h"

#include <string.h>

enum { TAG_BYTES = 16 };

static bool is_op(const char* name) { return is_text(field("op"), name); }
static uint64_t number(const char* key) { return as_number(field(key)); }
static Bytes bytes(const char* key) { return as_bytes(field(key)); }
static Bytes optional_bytes(const char* key) { return field(key) ? bytes(key) : scratch(0); }

// The input itself, or a buffer that is not zero, so that a byte which was not written shows.
static Bytes output_for(Bytes in) {
  if (is_true(field("in_place"))) return in;
  const Bytes out = scratch(in.size);
  memset(out.data, 0xa5, out.size);
  return out;
}

static Message message_of_request(void) {
  static const char* const modes[] = {"ecb", "cbc", "ctr", "ofb"};
  Message message = {.mode = GCM};
  for (Mode mode = ECB; mode < GCM; ++mode) {
    if (is_text(field("mode"), modes[mode])) message.mode = mode;
  }
  message.decrypt = is_op("gcm_open") || is_text(field("direction"), "decrypt");
  return message;
}

// Whether the tag, if there is one, was right.
static bool apply(const Message* message) {
  const char* const code = cipher_message(message);
  if (code && strcmp(code, "INVALID_TAG") != 0) refuse(code, "the message was refused");
  return !code;
}

static void single(void) {
  Message message = message_of_request();
  message.key = bytes("key");
  message.iv = optional_bytes("iv");
  message.aad = optional_bytes("aad");
  message.in = bytes("data");
  message.tag = is_op("gcm_open") ? bytes("tag") : scratch(TAG_BYTES);
  const Bytes out = output_for(message.in);
  message.out = out.data;
  const bool valid = apply(&message);
  put_output(out);
  if (is_op("gcm_seal")) put_bytes("tag", message.tag);
  if (!valid) refuse("INVALID_TAG", "the tag is wrong");
}

// Bytes that do not divide among the messages give each none, which the hook then refuses.
static Bytes share(Bytes whole, size_t count, size_t index) {
  const size_t size = whole.size % count == 0 ? whole.size / count : 0;
  return (Bytes){whole.data + index * size, size};
}

static Bytes take(Bytes* rest, uint64_t size) {
  if (size > rest->size) refuse("BAD_REQUEST", "the sizes add up to too much");
  const Bytes part = {rest->data, (size_t)size};
  *rest = (Bytes){rest->data + size, rest->size - part.size};
  return part;
}

static void batch(void) {
  Message message = message_of_request();
  const bool gcm = message.mode == GCM;
  size_t count = 0;
  for (Json size = first(field("sizes")); size; size = next(size)) ++count;
  const Bytes keys = bytes("keys"), ivs = optional_bytes("ivs"), valid = scratch(count);
  const Bytes tags = gcm && message.decrypt ? bytes("tags") : scratch(count * TAG_BYTES);
  Bytes in = bytes("data"), aad = optional_bytes("aad");
  const Bytes out = output_for(in);
  Json size = first(field("sizes")), aad_size = gcm ? first(field("aad_sizes")) : NULL;
  for (size_t i = 0; i < count; ++i, size = next(size), aad_size = next(aad_size)) {
    message.key = share(keys, count, i);
    message.iv = message.mode == ECB ? ivs : share(ivs, count, i);
    message.tag = share(tags, count, i);
    message.out = out.data + (out.size - in.size);
    message.in = take(&in, as_number(size));
    message.aad = take(&aad, gcm ? as_number(aad_size) : 0);
    valid.data[i] = apply(&message);
  }
  if (in.size || aad.size || aad_size) refuse("BAD_REQUEST", "the sizes do not add up");
  put_output(out);
  if (gcm) put_bytes(message.decrypt ? "valid" : "tags", message.decrypt ? valid : tags);
}

static void keystream_xor(void) {
  const Bytes in = bytes("data"), keystream = bytes("keystream"), out = output_for(in);
  if (keystream.size != in.size) refuse("BAD_REQUEST", "the keystream has another length");
  cipher_xor(in, keystream.data, out.data);
  put_output(out);
}

static void host_read(void (*hook)(uint64_t, Bytes)) {
  const Bytes data = scratch((size_t)number("size"));
  hook(number("address"), data);
  put_output(data);
}

static void mmio_read(void) {
  Bytes data = scratch(0);
  put_number("status", device_mmio_read(number("address"), (uint32_t)number("size"), &data));
  put_bytes("data", data);
}

static void events(void) {
  if (is_op("runtime_call")) runtime_call();
  if (is_op("runtime_answer")) runtime_answer();
  begin_list("events");
  runtime_events(is_op("runtime_wait"));
  end();
}

static void answer(void) {
  if (is_op("hello")) {
    put_number("version", 1);
    hello();
  } else if (is_op("aes") || is_op("gcm_seal") || is_op("gcm_open")) {
    single();
  } else if (is_op("batch")) {
    batch();
  } else if (is_op("xor")) {
    keystream_xor();
  } else if (is_op("reset")) {
    device_reset();
  } else if (is_op("mmio_read")) {
    mmio_read();
  } else if (is_op("mmio_write")) {
    put_number("status", device_mmio_write(number("address"), bytes("data")));
  } else if (is_op("mmio_bind")) {
    put_number("status", device_mmio_bind((uint32_t)number("channel"), (uint32_t)number("page")));
  } else if (is_op("submit")) {
    put_bytes("reply", device_submit((uint32_t)number("channel"), bytes("message")));
  } else if (is_op("error_register")) {
    put_number("status", device_error_register());
  } else if (is_op("host_read")) {
    host_read(device_host_read);
  } else if (is_op("host_write")) {
    device_host_write(number("address"), bytes("data"));
  } else if (is_op("module")) {
    put_bytes("data", device_module(is_text(field("name"), "auth-dec")));
  } else if (is_op("runtime_reset")) {
    runtime_reset();
  } else if (is_op("runtime_call") || is_op("runtime_answer") || is_op("runtime_wait")) {
    events();
  } else if (is_op("runtime_output")) {
    put_output(runtime_output(number("id")));
  } else if (is_op("runtime_host_read")) {
    host_read(runtime_host_read);
  } else if (is_op("runtime_host_write")) {
    runtime_host_write(number("address"), bytes("data"));
  } else {
    other_operation();
  }
}

int main(void) {
  serve(answer);
  return 0;
}
