// The engine's GPU interface over the virtual GPU.
#include <cstdlib>

#include "device/cases.hpp"
#include "device/memory.hpp"
#include "device/modules.hpp"
#include "device/non_finite.hpp"
#include "device/options.hpp"
#include "engine/running/gpu.hpp"

namespace warpfuzz::engine {
namespace {

class VirtualGpu final : public Gpu {
 public:
  const abi::Target& target() const override { return device::current_target(); }
  bool has_code() const override { return !device::loaded_modules().empty(); }
  void start_case() override { device::start_case(); }
  void set_schedule(uint64_t seed) override { device::options().schedule = seed; }

  void* allocate(size_t bytes, std::string_view name) override {
    return device::allocate(bytes, device::MemoryKind::kDevice, name);
  }
  // The library may have freed it already, with a device reset.
  void release(void* buffer) override {
    const auto object = device::object_of(buffer);
    if (object && !object->freed) device::release(buffer);
  }
  size_t bytes_allocated() const override { return device::bytes_allocated(); }
  void release_all() override { device::release_all(); }

  void fill(void* buffer, FillRule rule) override { device::fill(buffer, std::move(rule)); }
  void copy(void* to, const void* from, size_t bytes) override { device::copy(to, from, bytes); }
  std::optional<size_t> first_unwritten(const void* pointer, size_t bytes) const override {
    return device::first_unwritten(pointer, bytes);
  }
  void guard(void* pointer, size_t bytes) override { device::set_guarded(pointer, bytes, true); }

  bool carve(void* pointer, size_t bytes, std::string_view name) override {
    return device::carve(pointer, bytes, name);
  }
  bool check_each_write(void* buffer, const device::Expectation& expectation) override {
    device::check_each_write(buffer, expectation);
    return true;
  }
  std::vector<device::ByteRange> known_ranges(const void* pointer, size_t bytes) const override {
    return device::known_ranges(pointer, bytes);
  }
  bool trace_non_finite(bool on) override {
    device::trace_non_finite(on);
    return true;
  }
  std::vector<device::Note> origin_of_non_finite(const void* pointer) const override {
    return device::origin_of_non_finite(pointer);
  }
};

}  // namespace

void sample_large_launches(bool on) {
  device::Options users{.sample = true};
  const char* text = std::getenv("WARPFUZZ_OPTIONS");
  (void)device::parse_options(text != nullptr ? text : "", users);  // Start-up has checked them.
  device::options().sample = on && users.sample;
}

Gpu& virtual_gpu() {
  static auto* const gpu = new VirtualGpu;
  return *gpu;
}

}  // namespace warpfuzz::engine
