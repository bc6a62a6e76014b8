// AMD: how an arithmetic instruction of inline assembly is defined.
#pragma once

#include "compiler/library/support.hpp"

// Its arguments are the sources and then the destination's old value, of which the last may be left
// out. compiler/ptx/amd_arithmetic.cpp lists the mnemonics.
#define INSTRUCTION(mnemonic, result, ...) \
  WARPFUZZ_BUILTIN("ptx(amd." mnemonic ".f32)", result, __VA_ARGS__)
