#include "cipher.hpp"

#include <nanobind/stl/string.h>

#include <array>
#include <memory>
#include <string>
#include <utility>

#include "call.hpp"
#include "errors.hpp"
#include "gpu.hpp"

namespace casemate::python {
namespace {

using namespace nb::literals;

template <class Handle, auto Create, auto Destroy>
struct Keyed {
  Keyed(nb::handle key_object, const std::string& tables, const Gpu* given)
      : gpu(given_or_default(given)) {
    if (tables.find('\0') != std::string::npos) raise_value_error("tables has a null character");
    Call call;
    const Span key = call.host_input(key_object, "key");
    Handle* made = nullptr;
    check_without_gil(
        [&] { return Create(gpu.handle(), key.data, key.size, tables.c_str(), &made); });
    handle.reset(made);
  }

  Gpu gpu;
  std::unique_ptr<Handle, WithoutGil<Destroy>> handle;
};

using Aes = Keyed<casemate_aes, casemate_aes_create, casemate_aes_destroy>;
using Gcm = Keyed<casemate_gcm, casemate_gcm_create, casemate_gcm_destroy>;

template <auto Apply>
nb::object transform(const Aes& aes, nb::handle data, nb::handle mode_name, nb::handle iv_object,
                     nb::handle out_object) {
  const casemate_mode mode = parse_mode(mode_name, iv_object);
  Call call(&aes.gpu);
  const Span iv = iv_object.is_none() ? Span{} : call.host_input(iv_object, "iv");
  const Span in = call.data(data);
  const Output out = call.output(out_object, in.size);
  call.run([&](casemate_stream stream) {
    return Apply(aes.handle.get(), mode, iv.data, iv.size, in.data, in.size, out.data, out.size,
                 stream);
  });
  return out.object;
}

nb::object xor_keystream(nb::handle data, nb::handle keystream_object, nb::handle out_object,
                         const Gpu* given) {
  const Gpu gpu = given_or_default(given);
  Call call(&gpu);
  const Span in = call.data(data);
  const Span keystream = call.input(keystream_object, "keystream");
  const Output out = call.output(out_object, in.size);
  call.run([&](casemate_stream stream) {
    return casemate_xor(gpu.handle(), in.data, in.size, keystream.data, keystream.size, out.data,
                        out.size, stream);
  });
  return out.object;
}

struct GcmInputs {
  GcmInputs(Call& call, nb::handle nonce_object, nb::handle data, nb::handle aad_object)
      : nonce(call.host_input(nonce_object, "nonce")),
        in(call.data(data)),
        aad(aad_object.is_none() ? Span{} : call.input(aad_object, "aad")) {}

  Span nonce;
  Span in;
  Span aad;
};

nb::object gcm_seal(const Gcm& gcm, nb::handle nonce, nb::handle data, nb::handle aad,
                    nb::handle out_object) {
  Call call(&gcm.gpu);
  const GcmInputs inputs(call, nonce, data, aad);
  const std::size_t size = inputs.in.size;
  check_gcm_size(size);
  const Output out = call.output(out_object, size + CASEMATE_TAG_BYTES);
  call.run([&](casemate_stream stream) {
    return casemate_gcm_seal(gcm.handle.get(), inputs.nonce.data, inputs.nonce.size,
                             inputs.aad.data, inputs.aad.size, inputs.in.data, size, out.data, size,
                             out.data + size, stream);
  });
  return out.object;
}

nb::object gcm_open(const Gcm& gcm, nb::handle nonce, nb::handle data, nb::handle aad,
                    nb::handle out_object) {
  Call call(&gcm.gpu);
  const GcmInputs inputs(call, nonce, data, aad);
  if (inputs.in.size < CASEMATE_TAG_BYTES) {
    raise_error("InvalidTag", "data has " + std::to_string(inputs.in.size) +
                                  " bytes, too few to end in a 16-byte tag");
  }
  const std::size_t size = inputs.in.size - CASEMATE_TAG_BYTES;
  check_gcm_size(size);
  const Output out = call.output(out_object, size);
  call.run([&](casemate_stream stream) {
    return casemate_gcm_open(gcm.handle.get(), inputs.nonce.data, inputs.nonce.size,
                             inputs.aad.data, inputs.aad.size, inputs.in.data, size,
                             inputs.in.data + size, out.data, out.size, stream);
  });
  return out.object;
}

template <class Cipher>
nb::class_<Cipher> bind_keyed(nb::module_& module, const char* name, const char* doc) {
  return nb::class_<Cipher>(module, name, doc)
      .def(nb::init<nb::handle, const std::string&, const Gpu*>(), "key"_a.none(),
           "tables"_a = "banked", nb::kw_only(), "gpu"_a = nb::none());
}

}  // namespace

casemate_mode parse_mode(nb::handle name, nb::handle iv) {
  static constexpr std::array<std::pair<const char*, casemate_mode>, 4> modes{
      {{"ctr", CASEMATE_CTR}, {"cbc", CASEMATE_CBC}, {"ofb", CASEMATE_OFB}, {"ecb", CASEMATE_ECB}}};
  constexpr const char* choices = "'ctr', 'cbc', 'ofb' or 'ecb'";
  if (name.is_none()) raise_value_error(std::string("mode must be named: ") + choices);
  for (const auto& [text, mode] : modes) {
    if (!nb::isinstance<nb::str>(name) || PyUnicode_CompareWithASCIIString(name.ptr(), text) != 0)
      continue;
    if (iv.is_none() == (mode == CASEMATE_ECB)) return mode;
    raise_value_error(std::string("mode '") + text +
                      (iv.is_none() ? "' needs an iv of 16 bytes" : "' takes no iv"));
  }
  raise_value_error(std::string("mode must be ") + choices + ", not " + nb::repr(name).c_str());
}

void check_gcm_size(std::uint64_t size) {
  if (size <= CASEMATE_GCM_MAX_TEXT_BYTES) return;
  raise_error("TooLong", "a GCM text has " + std::to_string(size) + " bytes, and the limit is " +
                             std::to_string(CASEMATE_GCM_MAX_TEXT_BYTES));
}

void bind_cipher(nb::module_& module) {
  // The mode has a default only so that leaving it out gets our own message.
  bind_keyed<Aes>(module, "AES", "AES in CTR, CBC, OFB or ECB mode.")
      .def("encrypt", transform<casemate_aes_encrypt>, "data"_a.none(), "mode"_a = nb::none(),
           "iv"_a = nb::none(), "out"_a = nb::none(),
           "Encrypts without padding. Every mode but 'ecb' takes a 16-byte iv.")
      .def("decrypt", transform<casemate_aes_decrypt>, "data"_a.none(), "mode"_a = nb::none(),
           "iv"_a = nb::none(), "out"_a = nb::none(), "Undoes encrypt.");

  bind_keyed<Gcm>(module, "AESGCM", "AES-GCM with 16-byte tags.")
      .def("encrypt", gcm_seal, "nonce"_a.none(), "data"_a.none(), "aad"_a = nb::none(),
           "out"_a = nb::none(), "Returns the ciphertext, then the tag. Never reuse a nonce.")
      .def("decrypt", gcm_open, "nonce"_a.none(), "data"_a.none(), "aad"_a = nb::none(),
           "out"_a = nb::none(), "Returns the plaintext, or raises InvalidTag.");

  module.def("xor", xor_keystream, "data"_a.none(), "keystream"_a.none(), "out"_a = nb::none(),
             nb::kw_only(), "gpu"_a = nb::none(), "XORs data with a keystream of the same size.");
}

}  // namespace casemate::python
