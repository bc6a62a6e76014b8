// HIP's cooperative groups have CUDA's names.
#pragma once

#include <cooperative_groups.h>
