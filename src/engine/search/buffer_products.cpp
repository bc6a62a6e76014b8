#include "engine/search/buffer_products.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace warpfuzz::engine {

void BufferProducts::Buffer::learn(const Extents& extents, uint64_t length) {
  // The known factors go first, so that another extent of the same value gets no credit for them.
  const ExtentSet known = product.factors;
  uint64_t rest = length;
  for (const bool is_known : {true, false}) {
    for (size_t i = 0; i < extents.size(); ++i) {
      // A constant factor, such as a head's size, is mostly a power of two.
      const uint64_t odd = extents[i] >> std::countr_zero(extents[i]);
      if (known[i] != is_known || odd == 1) continue;
      const bool divides = rest % odd == 0;
      if (divides) rest /= odd;
      evidence[i] += divides ? std::log2(static_cast<double>(odd)) : -1;
      product.factors[i] = evidence[i] > 0;
    }
  }
  for (size_t i = 0; i < extents.size(); ++i) {
    if (!product.factors[i]) continue;
    if (length % extents[i] != 0) return;
    length /= extents[i];
  }
  product.hidden_bits = std::log2(static_cast<double>(length));
}

void BufferProducts::learn(ChoiceSpan choices, std::span<const BufferLength> lengths) {
  // A property may make a buffer for each element of a list.
  constexpr size_t kMaxBuffers = 32;
  if (lengths.empty()) return;
  Extents extents;
  extents.fill(1);
  size_t count = 0;
  for (const Choice& choice : choices) {
    if (!choice.is_extent()) continue;
    if (to_wide(choice.range.type, choice.value) > 1) extents[count] = choice.value;
    if (++count == extents.size()) break;
  }
  for (const auto& [name, length] : lengths.first(std::min(lengths.size(), kMaxBuffers))) {
    auto buffer = std::ranges::find(buffers_, name, &Buffer::name);
    if (length == 0 || (buffer == buffers_.end() && buffers_.size() == kMaxBuffers)) continue;
    if (buffer == buffers_.end()) buffer = buffers_.insert(buffer, {name});
    buffer->learn(extents, length);
  }
}

std::vector<Product> BufferProducts::all() const {
  std::vector<Product> products;
  for (const Buffer& buffer : buffers_) {
    if (buffer.product.factors.any() && std::ranges::count(products, buffer.product) == 0)
      products.push_back(buffer.product);
  }
  return products;
}

}  // namespace warpfuzz::engine
