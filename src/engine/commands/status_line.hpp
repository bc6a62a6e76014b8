// The progress of a long run: one line that is redrawn on a terminal, and ever rarer lines in a
// log.
#pragma once

#include <string>

#include "engine/commands/settings.hpp"

namespace warpfuzz::engine {

class StatusLine {
 public:
  explicit StatusLine(const Settings& settings);
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() { clear(); }

  // Whether it is time for a new line. It is then not again for a while.
  bool is_due();
  void show(const std::string& line) const;
  // Makes room for other output.
  void clear() const;

 private:
  bool redraws_;
  bool feeds_another_job_;
  double started_;
  double next_;
};

}  // namespace warpfuzz::engine
