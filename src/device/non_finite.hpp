// Traces NaNs and infinities to the operation that made them. It is too slow to leave on, so a case
// that fails a check of finiteness runs a second time with it.
#pragma once

#include <vector>

#include "device/finding.hpp"

namespace warpfuzz::device {

class Storage;

// While it is on, uses of unwritten values may be missed.
void trace_non_finite(bool on);
bool traces_non_finite();

// Says where the NaN or infinity at `pointer` arose. With null, it takes the first in the latest
// copy to the host that held any. Empty if no traced kernel made it.
std::vector<Note> origin_of_non_finite(const void* pointer);

// For the virtual GPU's own use.
void note_copy_to_host(const Storage& storage, uint64_t offset, uint64_t bytes);

}  // namespace warpfuzz::device
