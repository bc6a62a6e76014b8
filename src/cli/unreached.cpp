// Names the lines and kernels that no case of a clean search reached, since its verdict is silent
// on those.
#include <algorithm>

#include "cli/coverage.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace warpfuzz::cli {
namespace {

// Lines without code do not break a range.
Words unreached_ranges(const LineCounts& lines) {
  Words ranges;
  std::string first;
  for (const auto& [line, count] : lines) {
    if (count != 0) {
      first.clear();
    } else if (first.empty()) {
      ranges.push_back(first = std::to_string(line));
    } else {
      ranges.back() = first + "-" + std::to_string(line);
    }
  }
  return ranges;
}

}  // namespace

void report_unreached(const engine::Settings& settings, const Words& programs,
                      const std::string& folder) try {
  Words rows;
  Coverage coverage = read_coverage(programs, folder);
  leave_out_toolkits(settings, coverage);
  // Only the first few are named, and a library's own files lie above those of the ones it bundles.
  std::multimap<size_t, std::string> by_depth;
  for (const auto& [path, file] : coverage) by_depth.emplace(std::ranges::count(path, '/'), path);
  for (const auto& [depth, path] : by_depth) {
    const FileCoverage& file = coverage[path];
    Words kernels, parts;
    for (const auto& [name, is_compiled] : file.kernels) {
      if (!is_compiled) kernels.push_back(name);
    }
    const auto add = [&](const std::string& what, const Words& items) {
      if (!items.empty()) parts.push_back(what + " " + first_few(items));
    };
    add("lines", unreached_ranges(file.both()));
    add("kernels", kernels);
    if (!parts.empty()) rows.push_back(relative_path(path) + ": " + joined(parts, "; "));
  }
  if (!rows.empty()) say("\nNever reached:\n  " + first_few(rows, "\n  ") + "\n");
} catch (const UsageError& error) {
  warn(std::string("note: cannot tell which lines were never reached: ") + error.what() + "\n");
}

}  // namespace warpfuzz::cli
