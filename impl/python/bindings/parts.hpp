// An argument of a batch, which has one part for each message.
#pragma once

#include <nanobind/nanobind.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "call.hpp"

namespace casemate::python {

// Host memory that never moves, and is wiped when it goes.
class Secret {
 public:
  explicit Secret(std::size_t size = 0);

  [[nodiscard]] Span span() const { return {data_.get(), data_.get_deleter().size}; }

 private:
  struct Wipe {
    std::size_t size;
    void operator()(std::uint8_t* data) const;
  };

  std::unique_ptr<std::uint8_t, Wipe> data_;
};

bool is_list(nb::handle object);

// The parts lie end to end. A list is joined in memory of our own, and a buffer is used as it is.
class Parts {
 public:
  Parts() = default;
  Parts(nb::handle list, const char* name);
  Parts(Span buffer, const char* name) : name_(name), span_(buffer) {}

  // Cuts a buffer by a list or an array of integers, unless that is None.
  void cut(nb::handle sizes, const char* sizes_name);

  void check_count(std::size_t count) const;

  // Refuses parts that differ in size. Only a flat buffer does not tell the size.
  [[nodiscard]] std::optional<std::size_t> common_size() const;

  [[nodiscard]] bool is_joined() const { return is_joined_; }
  // A flat buffer does not tell it.
  [[nodiscard]] std::optional<std::size_t> count() const { return span_.rows; }
  [[nodiscard]] Span span() const { return span_; }
  // Null if they are all equal.
  [[nodiscard]] const std::uint64_t* sizes() const {
    return sizes_.empty() ? nullptr : sizes_.data();
  }

  // The joined parts as they are now, each as bytes.
  [[nodiscard]] nb::list split() const;

 private:
  const char* name_ = "";
  bool is_joined_ = false;
  Secret joined_;
  Span span_;
  // A copy, since the library reads them again after it has checked them.
  std::vector<std::uint64_t> sizes_;
};

}  // namespace casemate::python
