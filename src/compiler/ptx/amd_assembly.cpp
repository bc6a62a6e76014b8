#include "compiler/ptx/amd_assembly.hpp"

#include <algorithm>
#include <sstream>

#include "compiler/ptx/amd_arithmetic.hpp"

namespace warpfuzz::compiler::ptx {
namespace {

// In the PTX, #N stands for the Nth operand. It may use only what the translator emits without the
// NVIDIA library. Accesses are volatile, because libraries write them by hand to make them atomic.
struct Counterpart {
  std::string_view mnemonic;
  std::string_view ptx;
};

// clang-format off
constexpr Counterpart kCounterparts[] = {
    {"s_waitcnt", ""}, {"s_waitcnt_vscnt", ""}, {"s_waitcnt_depctr", ""}, {"s_nop", ""}, {"v_nop", ""},
    {"s_setprio", ""}, {"s_dcache_wb", ""}, {"s_dcache_inv", ""}, {"buffer_wbinvl1", ""},
    {"buffer_wbinvl1_vol", ""}, {"buffer_gl0_inv", ""}, {"buffer_gl1_inv", ""},
    {"s_barrier", "bar.sync 0;"}, {"s_sleep", "nanosleep.u32 0;"}, {"s_trap", "trap;"}, {"s_endpgm", "exit;"},
    {"v_mov_b32", "mov.b32 #0, #1;"}, {"v_mov_b32_e32", "mov.b32 #0, #1;"}, {"s_mov_b32", "mov.b32 #0, #1;"},
    {"v_mov_b64", "mov.b64 #0, #1;"}, {"s_mov_b64", "mov.b64 #0, #1;"},
    {"flat_load_ubyte", "ld.volatile.u8 #0, [#1];"},      {"flat_load_sbyte", "ld.volatile.s8 #0, [#1];"},
    {"flat_load_ushort", "ld.volatile.u16 #0, [#1];"},    {"flat_load_sshort", "ld.volatile.s16 #0, [#1];"},
    {"flat_store_byte", "st.volatile.b8 [#0], #1;"},      {"flat_store_short", "st.volatile.b16 [#0], #1;"},
    {"flat_load_dword", "ld.volatile.b32 #0, [#1];"},     {"flat_store_dword", "st.volatile.b32 [#0], #1;"},
    {"flat_load_dwordx2", "ld.volatile.b64 #0, [#1];"},   {"flat_store_dwordx2", "st.volatile.b64 [#0], #1;"},
    {"flat_load_dwordx4", "ld.volatile.b128 #0, [#1];"},  {"flat_store_dwordx4", "st.volatile.b128 [#0], #1;"},
    {"ds_read_b32", "ld.volatile.shared.b32 #0, [#1];"},  {"ds_write_b32", "st.volatile.shared.b32 [#0], #1;"},
    {"ds_read_b64", "ld.volatile.shared.b64 #0, [#1];"},  {"ds_write_b64", "st.volatile.shared.b64 [#0], #1;"},
    {"ds_read_b128", "ld.volatile.shared.b128 #0, [#1];"}, {"ds_write_b128", "st.volatile.shared.b128 [#0], #1;"},
};
// Cache bits, and the mark of a global access that has no scalar base.
constexpr std::string_view kIgnoredWords[] = {"glc", "slc", "dlc", "sc0", "sc1", "nt", "off"};
// clang-format on

std::vector<std::string> words_of(std::string line) {
  std::ranges::replace(line, ',', ' ');
  std::istringstream stream(line);
  std::vector<std::string> words;
  for (std::string word; stream >> word;) words.push_back(word);
  return words;
}

std::optional<std::string> restate(std::vector<std::string> words) {
  if (words.front().starts_with("global_")) words.front().replace(0, 6, "flat");
  const auto* row = std::ranges::find(kCounterparts, words.front(), &Counterpart::mnemonic);
  if (row == std::end(kCounterparts)) return std::nullopt;
  std::string ptx(row->ptx);
  if (ptx.find('#') == std::string::npos) return ptx;
  std::erase_if(
      words, [](const std::string& word) { return std::ranges::count(kIgnoredWords, word) != 0; });
  if (words.size() != 3) return std::nullopt;
  ptx.replace(ptx.find("#1"), 2, words[2]);
  return ptx.replace(ptx.find("#0"), 2, words[1]);
}

}  // namespace

std::vector<Statement> parse_amd_assembly(std::string_view text, std::string_view target) {
  std::vector<Statement> statements;
  std::istringstream lines{std::string(text)};
  for (std::string line; std::getline(lines, line);) {
    line = line.substr(0, std::min(line.find(';'), line.find("//")));
    const std::vector<std::string> words = words_of(line);
    if (words.empty()) continue;
    std::optional<std::string> ptx = restate(words);
    if (!ptx) ptx = restate_arithmetic(words, target);
    if (ptx) {
      std::ranges::move(parse(*ptx), std::back_inserter(statements));
    } else {
      statements.emplace_back(
          Malformed{line.substr(line.find(words.front())), "an AMD instruction"});
    }
  }
  return statements;
}

}  // namespace warpfuzz::compiler::ptx
