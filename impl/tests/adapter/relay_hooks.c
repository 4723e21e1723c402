// The skeleton's device and runtime hooks, filled in with another adapter as the implementation.
// Each builds a request from its own arguments, so all that the skeleton parses is put to use.
#define _POSIX_C_SOURCE 200809L  // NOLINT(bugprone-reserved-identifier): POSIX asks for it
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "adapter.h"

static FILE* requests;
static FILE* replies;
static char* reply;

static void start(void) {
  int to[2], from[2];
  if (pipe(to) != 0 || pipe(from) != 0) abort();
  if (fork() == 0) {
    dup2(to[0], STDIN_FILENO);
    dup2(from[1], STDOUT_FILENO);
    close(to[1]);
    execl("/bin/sh", "sh", "-c", getenv("IMPLEMENTATION"), (char*)NULL);
    _exit(1);
  }
  close(from[1]);
  requests = fdopen(to[1], "w");
  replies = fdopen(from[0], "r");
}

static Json finish(void) {
  static size_t capacity;
  fputc('\n', requests);
  fflush(requests);
  if (getline(&reply, &capacity, replies) < 0) abort();
  if (member(reply, "error")) refuse("INTERNAL", reply);
  return reply;
}

static Json ask(const char* op, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fprintf(requests, "{\"op\":\"%s\"", op);
  vfprintf(requests, format, arguments);
  va_end(arguments);
  fputc('}', requests);
  return finish();
}

static const char* hex(Bytes bytes) {
  char* const text = (char*)scratch(2 * bytes.size + 1).data;
  *text = '\0';
  for (size_t i = 0; i < bytes.size; ++i) sprintf(text + 2 * i, "%02x", bytes.data[i]);
  return text;
}

static uint32_t status(Json answer) { return (uint32_t)as_number(member(answer, "status")); }

static void read_host(const char* op, uint64_t address, Bytes into) {
  const Json answer = ask(op, ",\"address\":%" PRIu64 ",\"size\":%zu", address, into.size);
  memcpy(into.data, as_bytes(member(answer, "data")).data, into.size);
}

static Json write_at(const char* op, uint64_t address, Bytes data) {
  return ask(op, ",\"address\":%" PRIu64 ",\"data\":\"%s\"", address, hex(data));
}

// From its opening bracket, through the one that closes it. Its strings have no brackets.
static int length(Json value) {
  int size = 0;
  for (int depth = 0; size == 0 || depth > 0; ++size) {
    depth +=
        (value[size] == '{' || value[size] == '[') - (value[size] == '}' || value[size] == ']');
  }
  return size;
}

void hello(void) {
  start();
  const Json greeting = ask("hello", "%s", "");
  printf(",%.*s", length(greeting) - 2, greeting + 1);
}

void device_reset(void) { ask("reset", "%s", ""); }

uint32_t device_mmio_read(uint64_t address, uint32_t size, Bytes* data) {
  const Json answer = ask("mmio_read", ",\"address\":%" PRIu64 ",\"size\":%u", address, size);
  if (status(answer) == 0) *data = as_bytes(member(answer, "data"));
  return status(answer);
}

uint32_t device_mmio_write(uint64_t address, Bytes data) {
  return status(write_at("mmio_write", address, data));
}

uint32_t device_mmio_bind(uint32_t channel, uint32_t page) {
  return status(ask("mmio_bind", ",\"channel\":%u,\"page\":%u", channel, page));
}

Bytes device_submit(uint32_t channel, Bytes message) {
  const Json answer = ask("submit", ",\"channel\":%u,\"message\":\"%s\"", channel, hex(message));
  return as_bytes(member(answer, "reply"));
}

uint32_t device_error_register(void) { return status(ask("error_register", "%s", "")); }

void device_host_read(uint64_t address, Bytes into) { read_host("host_read", address, into); }

void device_host_write(uint64_t address, Bytes data) { write_at("host_write", address, data); }

Bytes device_module(bool auth_dec) {
  const Json answer = ask("module", ",\"name\":\"%s\"", auth_dec ? "auth-dec" : "kernels");
  return as_bytes(member(answer, "data"));
}

void runtime_reset(void) { ask("runtime_reset", "%s", ""); }

// A real runtime would read the call's fields here.
void runtime_call(void) {
  fprintf(requests, "%.*s", length(request()), request());
  finish();
}

void runtime_answer(void) { runtime_call(); }

void runtime_events(bool at_least_one) {
  const Json events = member(at_least_one ? ask("runtime_wait", "%s", "") : reply, "events");
  printf("%.*s", length(events) - 2, events + 1);
}

Bytes runtime_output(uint64_t call) {
  return as_bytes(member(ask("runtime_output", ",\"id\":%" PRIu64, call), "data"));
}

void runtime_host_read(uint64_t address, Bytes into) {
  read_host("runtime_host_read", address, into);
}

void runtime_host_write(uint64_t address, Bytes data) {
  write_at("runtime_host_write", address, data);
}
