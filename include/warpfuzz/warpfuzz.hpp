// Everything needed to write a property. It needs C++17 and no GPU header.
#pragma once

#include "warpfuzz/buffer.hpp"
#include "warpfuzz/case.hpp"
#include "warpfuzz/closeness.hpp"
#include "warpfuzz/domains/choices.hpp"
#include "warpfuzz/domains/combinators.hpp"
#include "warpfuzz/domains/layouts.hpp"
#include "warpfuzz/domains/lists.hpp"
#include "warpfuzz/domains/numbers.hpp"
#include "warpfuzz/domains/sequences.hpp"
#include "warpfuzz/finite.hpp"
#include "warpfuzz/float16.hpp"
#include "warpfuzz/layout.hpp"
#include "warpfuzz/overlap.hpp"
#include "warpfuzz/property.hpp"
#include "warpfuzz/tensor.hpp"
#include "warpfuzz/verdict.hpp"
