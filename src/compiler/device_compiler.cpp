#include "compiler/device_compiler.hpp"
