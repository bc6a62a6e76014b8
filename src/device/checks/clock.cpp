#include "device/checks/clock.hpp"

#include <array>
#include <bit>

namespace warpfuzz::device {

struct Clock::Node {
  uint64_t key;  // Of a leaf, or of any leaf below.
  uint64_t bit;  // The highest in which the keys below differ; zero for a leaf.
  uint64_t time;
  std::array<Link, 2> children;
};

Clock::Clock(uint64_t key, uint64_t time) : root_(std::make_shared<Node>(Node{key, 0, time})) {}

uint64_t Clock::at(uint64_t key) const {
  const Node* node = root_.get();
  while (node != nullptr && node->bit != 0) node = node->children[(key & node->bit) != 0].get();
  return node != nullptr && node->key == key ? node->time : 0;
}

Clock::Link Clock::join(const Link& a, const Link& b) {
  if (a == b || b == nullptr) return a;
  if (a == nullptr) return b;
  if (a->bit < b->bit) return join(b, a);

  const uint64_t differing = std::bit_floor(a->key ^ b->key);
  if (differing > a->bit) {
    const bool a_first = (a->key & differing) == 0;
    return std::make_shared<Node>(Node{a->key, differing, 0, {a_first ? a : b, a_first ? b : a}});
  }
  if (a->bit == 0) return a->time >= b->time ? a : b;

  std::array<Link, 2> children = a->children;
  if (a->bit == b->bit) {
    children = {join(children[0], b->children[0]), join(children[1], b->children[1])};
    if (children == b->children) return b;
  } else {
    Link& side = children[(b->key & a->bit) != 0];
    side = join(side, b);
  }
  if (children == a->children) return a;
  return std::make_shared<Node>(Node{a->key, a->bit, 0, std::move(children)});
}

}  // namespace warpfuzz::device
