// casemate._peer: the benchmark's work on the host's cores. The threads and the clock are native,
// so that OpenSSL pays nothing for Python.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/vector.h>

#include <atomic>
#include <cstdint>
#include <cstring>
#include <vector>

#include "openssl.hpp"
#include "threads.hpp"

namespace casemate::peer {
namespace {

namespace nb = nanobind;

using Input = nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Output = nb::ndarray<std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Seconds = std::vector<double>;

template <class Array>
Buffer<typename Array::Scalar> buffer_of(const Array& array) {
  return {array.data(), array.size()};
}

Seconds cipher(const char* name, bool encrypt, const Input& keys, const Input& ivs, const Input& in,
               const Output& out, const Output& tags, std::size_t message_bytes,
               std::size_t threads, std::size_t rounds) {
  const nb::gil_scoped_release released;
  return time_messages({name, encrypt, buffer_of(keys), buffer_of(ivs), buffer_of(in),
                        buffer_of(out), buffer_of(tags), message_bytes},
                       threads, rounds);
}

template <class Work>
Seconds in_shares(std::size_t size, std::size_t threads, std::size_t rounds, const Work& work) {
  if (threads == 0) throw nb::value_error("there must be a thread");
  const nb::gil_scoped_release released;
  return time_rounds(threads, rounds, [&](std::size_t thread) {
    const Range share = share_of(size, thread, threads);
    if (share.size != 0) work(share.start, share.size);
  });
}

Seconds copy(const Input& in, const Output& out, std::size_t threads, std::size_t rounds) {
  if (in.size() != out.size()) throw nb::value_error("the two sides of a copy differ in size");
  return in_shares(in.size(), threads, rounds, [&](std::size_t start, std::size_t size) {
    std::memcpy(out.data() + start, in.data() + start, size);
  });
}

void clear(const Output& out, std::size_t threads) {
  in_shares(out.size(), threads, 1,
            [&](std::size_t start, std::size_t size) { std::memset(out.data() + start, 0, size); });
}

bool equal(const Input& a, const Input& b, std::size_t threads) {
  if (a.size() != b.size()) return false;
  std::atomic<bool> same{true};
  in_shares(a.size(), threads, 1, [&](std::size_t start, std::size_t size) {
    if (std::memcmp(a.data() + start, b.data() + start, size) != 0) same = false;
  });
  return same;
}

}  // namespace
}  // namespace casemate::peer

NB_MODULE(_peer, module) {
  namespace peer = casemate::peer;
  module.attr("openssl_version") = peer::openssl_version();
  module.def("cipher", peer::cipher);
  module.def("copy", peer::copy);
  module.def("clear", peer::clear);
  module.def("equal", peer::equal);
}
