// Requests and replies, one JSON object on each line. A request is read where it lies.
#include <ctype.h>
#include <inttypes.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "adapter.h"

enum { MAX_LINE_BYTES = 64 << 20, MAX_SCRATCH_BYTES = 1 << 30, MAX_DEPTH = 16 };

typedef struct Block {
  struct Block* older;
  uint8_t bytes[];
} Block;

static char line[MAX_LINE_BYTES + 2];  // only the pages that a request reaches take memory
static Block* blocks;
static char closers[MAX_DEPTH];  // of the reply's open objects and lists
static int depth;
static bool needs_comma;
static jmp_buf refused;

static Json skip_space(Json at) { return at + strspn(at, " \t\r\n"); }

// To the comma, colon or bracket that follows a value.
static Json skip_value(Json at) {
  for (int nested = 0; *at && (nested || !strchr(",:]}", *at)); ++at) {
    nested += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
    if (*at != '"') continue;
    for (++at; *at != '"'; ++at) {
      at += *at == '\\';
      if (!*at) refuse("BAD_REQUEST", "a string does not end");
    }
  }
  return at;
}

static Json after(Json value, char separator) {
  const Json at = value ? skip_value(value) : "";
  return *at == separator ? skip_space(at + 1) : NULL;
}

Json next(Json item) { return after(item, ','); }

Json first(Json list) {
  if (!list || *list != '[') refuse("BAD_REQUEST", "a list is missing");
  const Json item = skip_space(list + 1);
  return *item == ']' ? NULL : item;
}

Json member(Json object, const char* key) {
  if (!object || *object != '{') refuse("BAD_REQUEST", "an object is missing");
  for (Json name = skip_space(object + 1); name; name = next(after(name, ':'))) {
    if (is_text(name, key)) return after(name, ':');
  }
  return NULL;
}

Json request(void) { return skip_space(line); }

Json field(const char* key) { return member(request(), key); }

bool is_text(Json value, const char* text) {
  const size_t size = strlen(text);
  return value && *value == '"' && strncmp(value + 1, text, size) == 0 && value[size + 1] == '"';
}

bool is_true(Json value) { return value && strncmp(value, "true", 4) == 0; }

uint64_t as_number(Json value) {
  if (!value || !isdigit((unsigned char)*value)) refuse("BAD_REQUEST", "a number is missing");
  return strtoull(value, NULL, 10);
}

Bytes scratch(size_t size) {
  Block* const block = size <= MAX_SCRATCH_BYTES ? malloc(sizeof(Block) + size) : NULL;
  if (!block) refuse("INTERNAL", "there is not enough memory");
  block->older = blocks;
  blocks = block;
  return (Bytes){block->bytes, size};
}

static int nibble(char digit) { return digit <= '9' ? digit - '0' : digit - 'a' + 10; }

static Bytes from_hex(Json value) {
  if (!value || *value != '"') refuse("BAD_REQUEST", "bytes are missing");
  ++value;
  const Bytes out = scratch(strspn(value, "0123456789abcdef") / 2);
  for (size_t i = 0; i < out.size; ++i, value += 2) {
    out.data[i] = (uint8_t)(nibble(value[0]) * 16 + nibble(value[1]));
  }
  if (*value != '"') refuse("BAD_REQUEST", "bytes must be pairs of hex digits");
  return out;
}

Bytes as_bytes(Json value) {
  if (!value || *value != '{') return from_hex(value);
  const Bytes out = scratch((size_t)as_number(member(value, "size")));
  shake128(from_hex(member(value, "shake128")), out);
  return out;
}

static void put_key(const char* key) {
  if (needs_comma) putchar(',');
  if (key) printf("\"%s\":", key);
  needs_comma = true;
}

static void begin(const char* key, const char brackets[2]) {
  if (depth == MAX_DEPTH) refuse("INTERNAL", "the reply is nested too deeply");
  put_key(key);
  putchar(brackets[0]);
  closers[depth++] = brackets[1];
  needs_comma = false;
}

void begin_object(const char* key) { begin(key, "{}"); }

void begin_list(const char* key) { begin(key, "[]"); }

void end(void) {
  putchar(closers[--depth]);
  needs_comma = true;
}

void put_text(const char* key, const char* text) {
  put_key(key);
  putchar('"');
  for (const unsigned char* c = (const unsigned char*)text; *c; ++c) {
    printf(*c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
  }
  putchar('"');
}

void put_number(const char* key, uint64_t number) {
  put_key(key);
  printf("%" PRIu64, number);
}

void put_bytes(const char* key, Bytes bytes) {
  put_key(key);
  putchar('"');
  for (size_t i = 0; i < 2 * bytes.size; ++i) {
    putchar("0123456789abcdef"[i % 2 ? bytes.data[i / 2] % 16 : bytes.data[i / 2] / 16]);
  }
  putchar('"');
}

void put_output(Bytes bytes) {
  uint8_t digest[32];
  if (is_true(field("digest"))) {
    sha256(bytes, digest);
    put_bytes("sha256", (Bytes){digest, sizeof digest});
  } else {
    put_bytes("data", bytes);
  }
}

void refuse(const char* code, const char* message) {
  while (depth > 1) end();
  put_text("error", code);
  put_text("message", message);
  longjmp(refused, 1);
}

void serve(void (*answer)(void)) {
  while (fgets(line, sizeof line, stdin)) {
    needs_comma = false;
    begin_object(NULL);
    if (setjmp(refused) == 0) answer();
    while (depth > 0) end();
    putchar('\n');
    if (fflush(stdout) != 0) return;
    while (blocks) {
      Block* const older = blocks->older;
      free(blocks);
      blocks = older;
    }
  }
}
