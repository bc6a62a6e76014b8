// `warpfuzz cover`'s half in the command: line coverage from the counters that the program left.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "engine/commands/results.hpp"

namespace warpfuzz::cli {

// How often each line ran. Device code tells only whether.
using LineCounts = std::map<uint32_t, uint64_t>;

struct FileCoverage {
  LineCounts host;
  LineCounts device;
  std::map<std::string, bool> kernels;  // Whether any instance of each has been compiled.
  std::set<uint32_t> host_functions;    // The line where each starts.

  // A line that both sides have is reached if either reached it.
  LineCounts both() const;
};
using Coverage = std::map<std::string, FileCoverage>;

// How many counters were set after each case of a corpus, in the order in which they were found.
struct History {
  struct Point {
    double time;
    double counters;
  };
  std::string name;
  std::vector<Point> points;
};

// Every file's lines, renumbered into one.
FileCoverage total_of(const Coverage& coverage);
// Such as "95.0% of 120", or "-" for no lines.
std::string share_reached(const LineCounts& lines);

// Empty if the programs have counted nothing.
Coverage read_coverage(const Words& programs, const std::string& folder);
// A toolkit may be anywhere, and has libraries such as CUB and rocPRIM beside the language's
// headers.
void leave_out_toolkits(const engine::Settings& settings, Coverage& coverage);

// Prints the summary, and writes --lcov and --html.
void report_coverage(const engine::Settings& settings, const Words& programs,
                     const std::string& folder, const engine::Results& results);

// unreached.cpp. Says what a search left out.
void report_unreached(const engine::Settings& settings, const Words& programs,
                      const std::string& folder);

// html_page.cpp. `notes` say what the coverage leaves out.
std::string html_page(const Coverage& coverage, const std::vector<History>& histories,
                      const engine::Results& results, const std::string& notes);

}  // namespace warpfuzz::cli
