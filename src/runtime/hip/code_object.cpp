// The bytes of a code object: a mark, a count, then that many strings, each after its length.
#include "runtime/hip/code_object.hpp"

#include <elf.h>

#include <cstring>
#include <string_view>

#include "runtime/status.hpp"

namespace warpfuzz::runtime {
namespace {

constexpr std::string_view kMark = "warpfuzz code object 1\n";

void put_number(std::string& bytes, uint64_t number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

void put_string(std::string& bytes, const std::string& text) {
  put_number(bytes, text.size());
  bytes += text;
}

class Reader {
 public:
  Reader(const char* next, size_t left) : next_(next), left_(left) {}

  // Stops at the first difference, so it reads little of an image that is something else.
  bool starts_with(std::string_view mark) const {
    return left_ >= mark.size() && std::strncmp(next_, mark.data(), mark.size()) == 0;
  }

  std::string_view take(size_t bytes) {
    failed_ |= bytes > left_;
    if (failed_) return {};
    next_ += bytes;
    left_ -= bytes;
    return {next_ - bytes, bytes};
  }

  template <class T>
  T take_value() {
    T value{};
    take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

  std::string take_string() { return std::string(take(take_value<uint64_t>())); }
  bool failed() const { return failed_; }

 private:
  const char* next_;
  size_t left_;
  bool failed_ = false;
};

[[noreturn]] void refuse_gpu_code() {
  unsupported("loading code that was built for a real GPU; build it with warpfuzz-cc --genco");
}

}  // namespace

std::string serialize(const CodeObject& code) {
  std::string bytes(kMark);
  put_number(bytes, code.sources.size());
  for (const auto& [name, text] : code.sources) {
    put_string(bytes, name);
    put_string(bytes, text);
  }
  put_string(bytes, code.library);
  return bytes;
}

std::optional<CodeObject> parse_code_object(const char* image, size_t bytes) {
  Reader reader(image, bytes);
  CodeObject code;
  if (reader.starts_with(kMark)) {
    reader.take(kMark.size());
    for (auto count = reader.take_value<uint64_t>(); count != 0 && !reader.failed(); --count) {
      const std::string name = reader.take_string();
      code.sources[name] = reader.take_string();
    }
    code.library = reader.take_string();
  } else if (reader.starts_with(ELFMAG)) {
    const auto header = Reader(reader).take_value<Elf64_Ehdr>();
    if (header.e_machine == EM_AMDGPU) refuse_gpu_code();
    if (header.e_machine != EM_X86_64) return std::nullopt;
    // The linker puts the table of sections last.
    code.library = reader.take(header.e_shoff + size_t{header.e_shnum} * header.e_shentsize);
  } else if (reader.starts_with("__CLANG_OFFLOAD_BUNDLE__") || reader.starts_with("CCOB")) {
    refuse_gpu_code();
  }
  if (reader.failed() || code.library.empty()) return std::nullopt;
  return code;
}

}  // namespace warpfuzz::runtime
