// The variants of "Scatter-and-Gather Revisited", and the byte tables of "CryptoGraphics".
// Most of them leak their key: they are here to be measured, and are no part of the library.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cipher/bytes.hpp"
#include "platform/gpu.hpp"

namespace casemate::lab {

// "plain-<memory>", "bytes-<memory>" and "sg<w>-<rounds>-<memory>".
std::vector<std::string> variant_names();

// AES-128 in ECB mode, with the rules of cipher/bytes.hpp for buffers. It is done on return.
// Throws Cause::unsupported for a name that is not a variant's.
void encrypt(platform::Gpu& gpu, std::string_view variant, cipher::Bytes key, cipher::Bytes in,
             std::uint8_t* out);

}  // namespace casemate::lab
