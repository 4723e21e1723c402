#include "adapter/cipher_profile.hpp"

#include <array>

#include "adapter/buffer.hpp"
#include "adapter/server.hpp"
#include "cipher/aes.hpp"
#include "cipher/gcm.hpp"

namespace casemate::adapter {
namespace {

using platform::Gpu;

cipher::Bytes view(const ByteString& bytes) { return {bytes.data(), bytes.size()}; }

std::string_view tables(const Request& request) {
  return request.has("tables") ? request.text("tables") : cipher::default_tables;
}

cipher::Direction direction(const Request& request) {
  return request.choice("direction", {"encrypt", "decrypt"}) == "encrypt"
             ? cipher::Direction::encrypt
             : cipher::Direction::decrypt;
}

// A call's input, and its output: the same buffer, or one of zeros.
class Text {
 public:
  Text(Gpu& gpu, const Placement& placement, const ByteString& data)
      : in_(gpu, placement.in, data) {
    if (!placement.in_place) out_.emplace(gpu, placement.out, ByteString(data.size()));
  }
  [[nodiscard]] cipher::Bytes in() const { return in_.bytes(); }
  [[nodiscard]] const Buffer& out() const { return out_ ? *out_ : in_; }

 private:
  Buffer in_;
  std::optional<Buffer> out_;
};

Json aes(Gpu& gpu, const Request& request) {
  const bool ctr = request.choice("mode", {"ecb", "ctr"}) == "ctr";
  const cipher::Direction way = direction(request);
  const ByteString iv = ctr ? request.bytes("iv") : ByteString();
  const Text text(gpu, choose_placement(request), request.bytes("data"));
  const cipher::Aes keyed(gpu, view(request.bytes("key")), tables(request));
  if (ctr) {
    keyed.apply(cipher::Mode::ctr, way, view(iv), text.in(), text.out().data());
  } else {
    keyed.apply(cipher::Mode::ecb, way, {}, text.in(), text.out().data());
  }
  return request.output(text.out().read());
}

struct GcmCall {
  GcmCall(Gpu& gpu, const Request& request, const Placement& placement)
      : iv(request.bytes("iv")),
        aad(gpu, placement.aad, request.bytes("aad")),
        text(gpu, placement, request.bytes("data")),
        keyed(gpu, view(request.bytes("key")), tables(request)) {}

  ByteString iv;
  Buffer aad;
  Text text;
  cipher::Gcm keyed;
};

Json gcm_seal(Gpu& gpu, const Request& request) {
  const Placement placement = choose_placement(request);
  const Buffer tag(gpu, placement.tag, ByteString(cipher::tag_bytes));
  const GcmCall call(gpu, request, placement);
  call.keyed.seal(view(call.iv), call.aad.bytes(), call.text.in(), call.text.out().data(),
                  tag.data());
  Json reply = request.output(call.text.out().read());
  reply["tag"] = to_hex(tag.read());
  return reply;
}

// The library takes no tag length, so that check is ours. The library's own come first.
[[noreturn]] void refuse_tag_length(const GcmCall& call, std::size_t size) {
  std::array<std::uint8_t, cipher::tag_bytes> unused{};
  call.keyed.seal(view(call.iv), {}, {}, nullptr, unused.data());
  throw Refusal("BAD_TAG_LENGTH", "a tag has 16 bytes, not " + std::to_string(size));
}

Json gcm_open(Gpu& gpu, const Request& request) {
  Placement placement = choose_placement(request);
  placement.in_place = false;  // the runner must see whether a refused call wrote anything
  const Buffer tag(gpu, placement.tag, request.bytes("tag"));
  const GcmCall call(gpu, request, placement);
  if (tag.bytes().size != cipher::tag_bytes) refuse_tag_length(call, tag.bytes().size);
  Json reply = Json::object();
  try {
    call.keyed.open(view(call.iv), call.aad.bytes(), call.text.in(), tag.data(),
                    call.text.out().data());
  } catch (const Error& error) {
    if (error.cause() != Cause::invalid_tag) throw;
    reply = error_reply(error);
  }
  reply.update(request.output(call.text.out().read()));
  return reply;
}

Json table_image(Gpu& gpu, const Request& request) {
  return request.output(cipher::table_image(gpu, tables(request), direction(request)));
}

Json table_gather(Gpu& gpu, const Request& request) {
  return request.output(cipher::table_gather(gpu, tables(request), direction(request)));
}

}  // namespace

Profile cipher_profile(Gpu& gpu) {
  const auto on_gpu = [&gpu](Json (*operation)(Gpu&, const Request&)) -> Operation {
    return [&gpu, operation](const Request& request) { return operation(gpu, request); };
  };
  Profile profile;
  profile.name = "cipher";
  for (const std::string& name : cipher::all_tables(gpu)) {
    profile.features.push_back("tables:" + name);
  }
  profile.operations = {{"aes", on_gpu(aes)},
                        {"gcm_seal", on_gpu(gcm_seal)},
                        {"gcm_open", on_gpu(gcm_open)},
                        {"table_image", on_gpu(table_image)},
                        {"table_gather", on_gpu(table_gather)}};
  return profile;
}

}  // namespace casemate::adapter
