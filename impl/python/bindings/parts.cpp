#include "parts.hpp"

#include <nanobind/ndarray.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <new>
#include <numeric>
#include <string>

#include "errors.hpp"

namespace casemate::python {
namespace {

using Sizes = std::vector<std::uint64_t>;
using Array = nb::ndarray<nb::ro, nb::ndim<1>, nb::device::cpu>;

template <class Integer>
bool read_as(const Array& array, Sizes& sizes) {
  if (array.dtype() != nb::dtype<Integer>()) return false;
  const auto* next = static_cast<const std::uint8_t*>(array.data());
  const std::int64_t step = array.stride(0) * static_cast<std::int64_t>(sizeof(Integer));
  sizes.resize(array.shape(0));
  for (std::uint64_t& size : sizes) {
    Integer entry = 0;
    std::memcpy(&entry, next, sizeof entry);
    size = entry;  // NOLINT(bugprone-signed-char-misuse): a negative size is refused later
    next += step;
  }
  return true;
}

template <class... Integers>
bool read_array(nb::handle object, Sizes& sizes) {
  Array array;
  return nb::try_cast(object, array, /*convert=*/false) && (read_as<Integers>(array, sizes) || ...);
}

bool read_list(nb::handle object, Sizes& sizes) {
  for (const nb::handle item : nb::tuple(object)) {
    const Py_ssize_t size = PyNumber_AsSsize_t(item.ptr(), nullptr);
    if (size == -1 && PyErr_Occurred() != nullptr) {
      PyErr_Clear();
      return false;
    }
    sizes.push_back(size);
  }
  return true;
}

Sizes read_sizes(nb::handle object, const char* name) {
  Sizes sizes;
  const bool read =
      is_list(object)
          ? read_list(object, sizes)
          : read_array<std::int64_t, std::uint64_t, std::int32_t, std::uint32_t, std::int16_t,
                       std::uint16_t, std::int8_t, std::uint8_t>(object, sizes);
  if (!read) {
    raise_error("WrongType", std::string(name) +
                                 " must be a list of integers, or an array of them with one axis, "
                                 "in host memory and the host's byte order");
  }
  if (std::reduce(sizes.begin(), sizes.end(), std::uint64_t{0}, std::bit_or<>()) > INT64_MAX) {
    raise_value_error(std::string(name) + " has a negative entry");
  }
  return sizes;
}

}  // namespace

Secret::Secret(std::size_t size)
    : data_(size == 0 ? nullptr : static_cast<std::uint8_t*>(::operator new(size, std::nothrow)),
            Wipe{size}) {
  if (size != 0 && !data_) {
    raise_error("OutOfMemory", "no host memory to join " + std::to_string(size) + " bytes");
  }
}

void Secret::Wipe::operator()(std::uint8_t* data) const {
  explicit_bzero(data, size);
  ::operator delete(data);
}

bool is_list(nb::handle object) {
  return nb::isinstance<nb::list>(object) || nb::isinstance<nb::tuple>(object);
}

Parts::Parts(nb::handle list, const char* name) : name_(name), is_joined_(true) {
  // Taking an item can run Python code, which could change the list, or an item's size.
  const nb::tuple items(list);
  const std::string item_name = std::string("each item of ") + name;
  std::size_t total = 0;
  sizes_.reserve(items.size());
  for (const nb::handle item : items) {
    sizes_.push_back(Call().host_input(item, item_name.c_str()).size);
    if (__builtin_add_overflow(total, sizes_.back(), &total)) total = SIZE_MAX;
  }
  joined_ = Secret(total);
  span_ = joined_.span();
  span_.rows = items.size();
  std::uint8_t* next = span_.data;
  for (std::size_t i = 0; i < sizes_.size(); ++i) {
    Call call;
    const Span part = call.host_input(items[i], item_name.c_str());
    if (part.size != sizes_[i]) raise_value_error(std::string(name) + " changed during the call");
    next = std::copy_n(part.data, part.size, next);
  }
}

void Parts::cut(nb::handle sizes, const char* sizes_name) {
  if (sizes.is_none()) return;
  if (is_joined_)
    raise_value_error(std::string(sizes_name) + " is for a buffer, but " + name_ + " is a list");
  sizes_ = read_sizes(sizes, sizes_name);
  span_.rows = sizes_.size();
  name_ = sizes_name;
}

void Parts::check_count(std::size_t count) const {
  if (span_.rows.value_or(count) == count) return;
  raise_value_error("there are " + std::to_string(count) + " keys, but " + name_ + " has " +
                    std::to_string(span_.rows.value_or(0)) + " entries");
}

std::optional<std::size_t> Parts::common_size() const {
  const auto odd = std::adjacent_find(sizes_.begin(), sizes_.end(), std::not_equal_to<>());
  if (odd != sizes_.end()) {
    raise_value_error(std::string(name_) + " must all have one size, not both " +
                      std::to_string(odd[0]) + " and " + std::to_string(odd[1]) + " bytes");
  }
  if (!span_.rows) return std::nullopt;
  return *span_.rows == 0 ? 0 : span_.size / *span_.rows;
}

nb::list Parts::split() const {
  nb::list parts;
  const std::uint8_t* next = span_.data;
  for (const std::uint64_t size : sizes_) {
    parts.append(nb::bytes(next, size));
    next += size;
  }
  return parts;
}

}  // namespace casemate::python
