// What the jobs of one command tell each other, through files in its work folder.
#pragma once

#include <cstdint>
#include <string>

#include "engine/commands/settings.hpp"

namespace warpfuzz::engine {

// True for the one job that asks first about `subject`, so that only it reports that.
bool is_first_job_to(const Settings& settings, const std::string& subject);
// Prints an error unless another job has.
void warn_once(const Settings& settings, const std::string& message);

struct Progress {
  uint64_t cases = 0;
  uint64_t findings = 0;
};
// Posts this job's progress with a property, and returns the sum of all that the jobs have posted.
Progress share_progress(const Settings& settings, const std::string& property, Progress own);

}  // namespace warpfuzz::engine
