#include "device/launch.hpp"
