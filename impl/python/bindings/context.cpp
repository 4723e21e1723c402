#include "context.hpp"

#include <cstdint>
#include <memory>
#include <utility>

#include "call.hpp"
#include "errors.hpp"
#include "gpu.hpp"

namespace casemate::python {
namespace {

using namespace nb::literals;

// The buffers share it, so that the handle outlives them.
struct Session {
  std::unique_ptr<casemate_context, WithoutGil<casemate_context_destroy>> handle;
  bool closed = false;
};

class SecureBuffer {
 public:
  SecureBuffer(std::shared_ptr<Session> session, std::size_t size)
      : session_(std::move(session)), size_(size) {
    check_without_gil([&] { return casemate_malloc(context(), size, &address_); });
  }
  SecureBuffer(const SecureBuffer&) = delete;
  SecureBuffer& operator=(const SecureBuffer&) = delete;

  ~SecureBuffer() {
    if (session_->closed) return;
    const nb::gil_scoped_release released;
    casemate_free(context(), address_);  // a failure shows in the context's next call
  }

  [[nodiscard]] std::size_t size() const { return size_; }

  void copy_from(nb::handle source, std::int64_t offset) const {
    Call call;
    const Span from = call.input(source, "source");
    const casemate_address to = address_of(offset, from.size);
    check_without_gil([&] { return casemate_memcpy_htod(context(), to, from.data, from.size); });
  }

  void copy_to(nb::handle target, std::int64_t offset) const {
    Call call;
    const Span to = call.target(target, "target");
    const casemate_address from = address_of(offset, to.size);
    check_without_gil([&] { return casemate_memcpy_dtoh(context(), to.data, from, to.size); });
  }

  void free() {
    const casemate_address address = std::exchange(address_, 0);
    if (!session_->closed) check_without_gil([&] { return casemate_free(context(), address); });
  }

 private:
  [[nodiscard]] casemate_context* context() const { return session_->handle.get(); }

  [[nodiscard]] casemate_address address_of(std::int64_t offset, std::size_t size) const {
    if (address_ == 0) raise_value_error("the buffer has been freed");
    check_range(offset, size, size_);
    return address_ + offset;
  }

  std::shared_ptr<Session> session_;
  std::size_t size_;
  casemate_address address_ = 0;
};

class Context {
 public:
  explicit Context(const Gpu* given) : session_(std::make_shared<Session>()) {
    const Gpu gpu = given_or_default(given);
    casemate_context* made = nullptr;
    check_without_gil([&] { return casemate_context_create(gpu.handle(), &made); });
    session_->handle.reset(made);
  }

  [[nodiscard]] SecureBuffer* malloc(std::int64_t size) const {
    return new SecureBuffer(session_, checked_size(size));
  }

  void close() {
    session_->closed = true;
    check_without_gil([&] { return casemate_context_close(session_->handle.get()); });
  }

 private:
  std::shared_ptr<Session> session_;
};

}  // namespace

void bind_context(nb::module_& module) {
  nb::class_<SecureBuffer>(module, "SecureBuffer", "Protected GPU memory of one context.")
      .def("__len__", &SecureBuffer::size)
      .def("copy_from", &SecureBuffer::copy_from, "source"_a.none(), "offset"_a = 0,
           "Securely copies all of `source`, in host memory, into this buffer at `offset`.")
      .def("copy_to", &SecureBuffer::copy_to, "target"_a.none(), "offset"_a = 0,
           "Securely fills `target`, in host memory, from this buffer at `offset`.")
      .def("free", &SecureBuffer::free, "Gives the memory back now. Freeing twice is harmless.");

  nb::class_<Context>(module, "Context", "An attested, secure context on a GPU.")
      .def(nb::init<const Gpu*>(), nb::kw_only(), "gpu"_a = nb::none())
      .def("malloc", &Context::malloc, "size"_a, nb::rv_policy::take_ownership,
           "Protected GPU memory, filled with zeros.")
      .def("close", &Context::close, "Frees and scrubs all of the context's memory.")
      .def("__enter__", [](nb::handle self) { return nb::borrow(self); })
      .def("__exit__", [](Context& self, const nb::args& /*exception*/) { self.close(); });
}

}  // namespace casemate::python
