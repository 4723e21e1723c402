#include "adapter/buffer.hpp"

namespace casemate::adapter {

using platform::Memory;

Placement choose_placement(const Request& request, bool opening) {
  const ByteString dice = request.fingerprint();
  // Half of the requests lie wholly in GPU memory, a quarter on the host, and a quarter in both.
  const unsigned kind = dice[0] % 4U;
  const bool aligned = dice[1] % 2U == 0;
  const auto place = [&](std::uint8_t die) {
    const bool on_gpu = kind < 2 || (kind == 2 && die >= 128);
    return Place{on_gpu ? Memory::gpu : Memory::host, aligned ? 0 : die % cipher::block_bytes};
  };
  const bool in_place =
      opening || request.has("in_place") ? request.flag("in_place") : dice[6] % 4U == 0;
  return {place(dice[2]), place(dice[3]), place(dice[4]),
          place(dice[5]), in_place,       dice[7] % 4U == 0};
}

Buffer::Buffer(platform::Gpu& gpu, Place place, const ByteString& contents)
    : gpu_(gpu), size_(contents.size()) {
  if (size_ == 0) return;
  if (place.memory == Memory::gpu) {
    data_ = allocation_.emplace(gpu, Memory::gpu, place.offset + size_).data() + place.offset;
  } else {
    host_.resize(place.offset + size_);
    data_ = host_.data() + place.offset;
  }
  copy(data_, contents.data());
}

ByteString Buffer::read() const {
  ByteString contents(size_);
  if (size_ != 0) copy(contents.data(), data_);
  return contents;
}

void Buffer::copy(void* to, const void* from) const {
  gpu_.copy(to, from, size_, nullptr);
  gpu_.synchronize(nullptr);
}

Text::Text(platform::Gpu& gpu, const Placement& placement, const ByteString& data)
    : in_(gpu, placement.in, data) {
  if (!placement.in_place) out_.emplace(gpu, placement.out, unwritten(data.size()));
}

}  // namespace casemate::adapter
