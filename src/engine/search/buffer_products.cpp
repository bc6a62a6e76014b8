#include "engine/search/buffer_products.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace warpfuzz::engine {

void BufferProducts::learn(ChoiceSpan choices, std::span<const BufferLength> lengths) {
  // A property may make a buffer for each element of a list.
  constexpr size_t kMaxBuffers = 32;
  if (lengths.empty()) return;
  std::array<uint64_t, ExtentSet().size()> extents{};
  size_t count = 0;
  for (const Choice& choice : choices) {
    if (!choice.is_extent()) continue;
    extents[count] = to_wide(choice.range.type, choice.value) > 1 ? choice.value : 1;
    if (++count == extents.size()) break;
  }
  for (const auto& [name, length] : lengths.first(std::min(lengths.size(), kMaxBuffers))) {
    auto buffer = std::ranges::find(buffers_, name, &Buffer::name);
    if (length == 0 || (buffer == buffers_.end() && buffers_.size() == kMaxBuffers)) continue;
    if (buffer == buffers_.end()) buffer = buffers_.insert(buffer, {name});
    auto rest = static_cast<double>(length);
    for (size_t i = 0; i < count; ++i) {
      if (extents[i] == 1) continue;
      (length % extents[i] == 0 ? buffer->divided : buffer->left_a_rest).set(i);
      if (buffer->factors()[i]) rest /= static_cast<double>(extents[i]);
    }
    buffer->hidden_bits = std::log2(std::max(rest, 1.0));
  }
}

std::vector<Product> BufferProducts::all() const {
  std::vector<Product> products;
  for (const Buffer& buffer : buffers_) {
    const auto is_same = [&](const Product& other) {
      return other.factors == buffer.factors() && other.hidden_bits == buffer.hidden_bits;
    };
    if (buffer.factors().any() && std::ranges::none_of(products, is_same))
      products.push_back({buffer.factors(), buffer.hidden_bits});
  }
  return products;
}

}  // namespace warpfuzz::engine
