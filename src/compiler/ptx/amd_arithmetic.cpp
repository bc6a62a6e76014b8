#include "compiler/ptx/amd_arithmetic.hpp"

#include <algorithm>
#include <map>
#include <regex>
#include <span>

namespace warpfuzz::compiler::ptx {
namespace {

struct Family {
  size_t sources;
  bool takes_literals;  // Packed instructions read them in ways that differ between targets.
  const char* mnemonics;

  bool has(const std::string& mnemonic) const {
    return (" " + std::string(mnemonics) + " ").find(" " + mnemonic + " ") != std::string::npos;
  }
};

constexpr Family kFamilies[] = {
    {1, true, "v_mov_b32 v_rcp_f32 v_rsq_f32 v_sqrt_f32 v_exp_f32 v_log_f32"},
    {2, true, "v_add_f32 v_sub_f32 v_mul_f32 v_min_f32 v_max_f32 v_fmac_f32"},
    {2, true, "v_cvt_pkrtz_f16_f32 v_cvt_pk_fp8_f32 v_cvt_pk_bf8_f32"},
    {3, true, "v_fma_f32 v_min3_f32 v_max3_f32 v_med3_f32"},
    {2, true, "v_add_u32 v_sub_u32 v_and_b32 v_or_b32 v_xor_b32 v_lshlrev_b32 v_lshrrev_b32"},
    {3, true, "v_add3_u32 v_and_or_b32 v_bfe_u32 v_perm_b32"},
    {2, false, "v_pk_add_f32 v_pk_mul_f32 v_pk_add_f16 v_pk_mul_f16 v_dot2c_f32_f16"},
    {3, false, "v_pk_fma_f32 v_pk_fma_f16 v_dot2_f32_f16"},
};

// The number of each DPP control, as the intrinsic takes it.
std::map<std::string, unsigned> dpp_controls() {
  std::map<std::string, unsigned> controls{{"wave_shl:1", 0x130},   {"wave_rol:1", 0x134},
                                           {"wave_shr:1", 0x138},   {"wave_ror:1", 0x13c},
                                           {"row_mirror", 0x140},   {"row_half_mirror", 0x141},
                                           {"row_bcast:15", 0x142}, {"row_bcast:31", 0x143}};
  for (const auto& [name, first] :
       {std::pair("row_shl:", 0x100), std::pair("row_shr:", 0x110), std::pair("row_ror:", 0x120),
        std::pair("row_share:", 0x150), std::pair("row_newbcast:", 0x150),
        std::pair("row_xmask:", 0x160)}) {
    for (unsigned n = 0; n < 16; ++n) controls[name + std::to_string(n)] = first + n;
  }
  for (unsigned control = 0; control < 0x100; ++control) {
    std::string name = "quad_perm:[";
    for (unsigned i = 0; i < 4; ++i) name += std::to_string(control >> 2 * i & 3);
    controls[name + "]"] = control;
  }
  return controls;
}

// The intrinsic's control, row mask, bank mask and bound_ctrl.
std::optional<std::string> dpp_arguments(std::span<const std::string> words,
                                         std::string_view target) {
  static const std::map<std::string, unsigned> kControls = dpp_controls();
  static const std::regex kModifiers(
      R"((.+?)(?:row_mask:(0x[0-9a-fA-F]|\d\d?))?(?:bank_mask:(0x[0-9a-fA-F]|\d\d?))?)"
      R"((?:bound_ctrl:([01]))?)");
  constexpr size_t kLongest = 80;  // Matching recurses once for each character.
  std::string text;
  for (const std::string& word : words) text += word;
  std::smatch parts;
  if (text.size() > kLongest || !std::regex_match(text, parts, kModifiers)) return std::nullopt;
  const auto control = kControls.find(parts[1]);
  if (control == kControls.end()) return std::nullopt;
  const auto mask = [&](size_t part) { return parts[part].matched ? parts[part].str() : "15"; };
  // Before gfx11, the assembler sets the bit for bound_ctrl:0 too.
  const bool zero_clears = target.starts_with("gfx11") || target.starts_with("gfx12");
  const bool bound = parts[4] == "1" || (parts[4] == "0" && !zero_clears);
  return std::to_string(control->second) + ", " + mask(2) + ", " + mask(3) +
         (bound ? ", 1" : ", 0");
}

// Registers that the text names itself, and negated or absolute ones, are neither.
bool is_register(std::string_view word) {
  return word.starts_with('$') && word.find_first_not_of("0123456789", 1) == word.npos;
}
bool is_literal(std::string_view word) {
  return word.find_first_of("0123456789") == (word.starts_with('-') ? 1 : 0) &&
         word.find_first_not_of("0123456789abcdefABCDEFx.-") == word.npos;
}

}  // namespace

std::optional<std::string> restate_arithmetic(const std::vector<std::string>& words,
                                              std::string_view target) {
  std::string mnemonic = words.front();
  if (mnemonic.ends_with("_e32") || mnemonic.ends_with("_e64") || mnemonic.ends_with("_dpp"))
    mnemonic.resize(mnemonic.size() - 4);
  const Family* family =
      std::ranges::find_if(kFamilies, [&](const Family& each) { return each.has(mnemonic); });
  if (family == std::end(kFamilies) || words.size() < 2 + family->sources || !is_register(words[1]))
    return std::nullopt;
  const std::span<const std::string> sources = std::span(words).subspan(2, family->sources);
  std::string rest;
  for (const std::string& source : sources) {
    if (!is_register(source) && !(family->takes_literals && is_literal(source)))
      return std::nullopt;
    if (&source != &sources.front()) rest += source + ", ";
  }
  const auto taking = [&](const std::string& first) {
    return "amd." + mnemonic + ".f32 " + words[1] + ", " + first + ", " + rest + words[1] + ";";
  };
  const auto modifiers = std::span(words).subspan(2 + family->sources);
  if (modifiers.empty()) return taking(sources[0]);

  // DPP takes the first source from another lane, and leaves some lanes' destinations alone.
  const std::optional<std::string> dpp = dpp_arguments(modifiers, target);
  if (!dpp) return std::nullopt;
  return "{ .reg .b32 moved; .reg .pred on; amd.dpp.f32 moved|on, " + sources[0] + ", " + *dpp +
         "; @on " + taking("moved") + " }";
}

}  // namespace warpfuzz::compiler::ptx
