// A stack for each thread of a block. Only kernels that wait inside recursive or indirect calls
// need them; all others run as loops over their threads.
#pragma once

#include <cstdint>
#include <vector>

#include "device/memory/buffer.hpp"

namespace warpfuzz::device {

class Fibers {
 public:
  using Body = void (*)(uint32_t thread);

  // Runs `thread` until it suspends or `body` returns. With `restart` it begins `body` anew.
  void resume(uint32_t thread, bool restart, Body body);
  // Called on the thread's own fiber.
  void suspend(uint32_t thread);

 private:
  [[noreturn]] static void enter(Fibers* fibers);

  Buffer stacks_;
  std::vector<void*> stack_pointers_;
  void* scheduler_ = nullptr;
  Body body_ = nullptr;
  uint32_t running_ = 0;
};

}  // namespace warpfuzz::device
