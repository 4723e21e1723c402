#include "cipher.hpp"

#include <nanobind/stl/string.h>

#include <memory>
#include <string>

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

enum class Mode { ecb, ctr };

Mode parse_mode(nb::handle mode) {
  if (nb::isinstance<nb::str>(mode)) {
    if (PyUnicode_CompareWithASCIIString(mode.ptr(), "ctr") == 0) return Mode::ctr;
    if (PyUnicode_CompareWithASCIIString(mode.ptr(), "ecb") == 0) return Mode::ecb;
  }
  if (mode.is_none()) raise_value_error("mode must be named: 'ctr' or 'ecb'");
  raise_value_error(std::string("mode must be 'ctr' or 'ecb', not ") + nb::repr(mode).c_str());
}

template <auto Ecb>
nb::object transform(const Aes& aes, nb::handle data, nb::handle mode_name, nb::handle iv_object,
                     nb::handle out_object) {
  const Mode mode = parse_mode(mode_name);
  if (mode == Mode::ecb && !iv_object.is_none()) raise_value_error("mode 'ecb' takes no iv");
  if (mode == Mode::ctr && iv_object.is_none()) {
    raise_value_error("mode 'ctr' needs an iv of 16 bytes");
  }
  Call call(&aes.gpu);
  const Span iv = iv_object.is_none() ? Span{} : call.host_input(iv_object, "iv");
  const Span in = call.data(data);
  const Span out = call.output(out_object, in.size);
  return call.run([&](casemate_stream stream) {
    if (mode == Mode::ecb) return Ecb(aes.handle.get(), in.data, in.size, out.data, stream);
    return casemate_aes_ctr(aes.handle.get(), iv.data, iv.size, in.data, in.size, out.data, stream);
  });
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
  const Span out = call.output(out_object, size + CASEMATE_TAG_BYTES);
  return call.run([&](casemate_stream stream) {
    return casemate_gcm_seal(gcm.handle.get(), inputs.nonce.data, inputs.nonce.size,
                             inputs.aad.data, inputs.aad.size, inputs.in.data, size, out.data,
                             out.data + size, stream);
  });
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
  const Span out = call.output(out_object, size);
  return call.run([&](casemate_stream stream) {
    return casemate_gcm_open(gcm.handle.get(), inputs.nonce.data, inputs.nonce.size,
                             inputs.aad.data, inputs.aad.size, inputs.in.data, size,
                             inputs.in.data + size, out.data, stream);
  });
}

template <class Cipher>
nb::class_<Cipher> bind_keyed(nb::module_& module, const char* name, const char* doc) {
  return nb::class_<Cipher>(module, name, doc)
      .def(nb::init<nb::handle, const std::string&, const Gpu*>(), "key"_a.none(),
           "tables"_a = "banked", nb::kw_only(), "gpu"_a = nb::none());
}

}  // namespace

void bind_cipher(nb::module_& module) {
  // The mode has a default only so that leaving it out gets our own message.
  bind_keyed<Aes>(module, "AES", "AES in CTR or ECB mode.")
      .def("encrypt", transform<casemate_aes_ecb_encrypt>, "data"_a.none(), "mode"_a = nb::none(),
           "iv"_a = nb::none(), "out"_a = nb::none(),
           "Encrypts without padding. Mode 'ctr' takes a 16-byte iv; 'ecb' takes none.")
      .def("decrypt", transform<casemate_aes_ecb_decrypt>, "data"_a.none(), "mode"_a = nb::none(),
           "iv"_a = nb::none(), "out"_a = nb::none(), "Undoes encrypt.");

  bind_keyed<Gcm>(module, "AESGCM", "AES-GCM with 16-byte tags.")
      .def("encrypt", gcm_seal, "nonce"_a.none(), "data"_a.none(), "aad"_a = nb::none(),
           "out"_a = nb::none(), "Returns the ciphertext, then the tag. Never reuse a nonce.")
      .def("decrypt", gcm_open, "nonce"_a.none(), "data"_a.none(), "aad"_a = nb::none(),
           "out"_a = nb::none(), "Returns the plaintext, or raises InvalidTag and writes nothing.");
}

}  // namespace casemate::python
