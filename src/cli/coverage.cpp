// Joins llvm-cov's lines of host code with the program's own lines of device code.
#include "cli/coverage.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/toolkits.hpp"

namespace warpfuzz::cli {

using namespace engine;

namespace {

// Files of the language, of PyTorch and Triton, and of warpfuzz itself.
constexpr std::array<std::string_view, 10> kForeignFolders{
    "/include/warpfuzz/", "/lib/warpfuzz/",   "/src/compiler/library/", "/include/c++/",
    "/lib/clang/",        "/include/hip/",    "/include/crt/",          "/x86_64-linux/include/",
    "-packages/torch/",   "-packages/triton/"};

bool is_users(const std::string& path) {
  const auto is_in = [&](std::string_view folder) {
    return path.find(folder) != std::string::npos;
  };
  return exists(path) && !path.starts_with("/usr/include/") &&
         std::ranges::none_of(kForeignFolders, is_in);
}

void add_trace(const std::string& trace, LineCounts FileCoverage::* side, Coverage& coverage) {
  FileCoverage* file = nullptr;
  for (const std::string& line : split(trace, '\n')) {
    if (line.starts_with("SF:")) {
      const std::string path = absolute_path(line.substr(3));
      file = is_users(path) ? &coverage[path] : nullptr;
    }
    const size_t comma = line.find(',');
    if (file == nullptr || comma == std::string::npos) continue;
    if (line.starts_with("DA:")) {
      (file->*side)[std::strtoul(line.c_str() + 3, nullptr, 10)] +=
          std::strtoull(line.c_str() + comma + 1, nullptr, 10);
    } else if (line.starts_with("FN:")) {
      file->host_functions.insert(std::strtoul(line.c_str() + 3, nullptr, 10));
    } else if (line.starts_with("FNDA:") && side == &FileCoverage::device) {
      file->kernels[line.substr(comma + 1)] |= !line.starts_with("FNDA:0,");
    }
  }
}

// Of a function for both sides that only the device has run, the host's copy would add braces and
// other lines without code, which nothing reaches.
void leave_out_unused_copies(FileCoverage& file) {
  const auto is_reached = [](const auto& line) { return line.second > 0; };
  for (const uint32_t start : file.host_functions) {
    const auto next = file.host_functions.upper_bound(start);
    const auto first = file.host.lower_bound(start);
    const auto end =
        next == file.host_functions.end() ? file.host.end() : file.host.lower_bound(*next);
    if (first != end && std::none_of(first, end, is_reached) &&
        std::any_of(file.device.lower_bound(start), file.device.upper_bound(std::prev(end)->first),
                    is_reached))
      file.host.erase(first, end);
  }
}

std::string llvm_tool_output(const std::string& name, const Words& arguments) {
  Words words{llvm_folder(installation_root()) / "bin" / name};
  if (!exists(words[0])) throw UsageError("cover needs " + words[0] + ": install llvm-22");
  append(words, arguments);
  Exit outcome = run(words, Capture::kEverything);
  if (!outcome.ok()) throw UsageError(name + " failed:\n" + indented(outcome.messages, "  "));
  return std::move(outcome.messages);
}

std::vector<History> read_histories(const std::string& folder) {
  constexpr std::string_view kSuffix = ".history";
  std::vector<History> histories;
  for (const std::string& path : files_under(folder, kSuffix)) {
    History history{file_name_of(path.substr(0, path.size() - kSuffix.size()))};
    for (const std::string& line : split(read_file(path), '\n')) {
      char* space = nullptr;
      const double time = std::strtod(line.c_str(), &space);
      history.points.push_back({time, std::strtod(space, nullptr)});
    }
    if (!history.points.empty()) histories.push_back(std::move(history));
  }
  return histories;
}

size_t count_reached(const LineCounts& lines) {
  return std::ranges::count_if(lines, [](const auto& line) { return line.second > 0; });
}

std::string to_lcov(const Coverage& coverage) {
  std::string text;
  for (const auto& [path, file] : coverage) {
    const LineCounts lines = file.both();
    if (lines.empty()) continue;
    text += "TN:\nSF:" + path + "\n";
    for (const auto& [line, count] : lines)
      text += "DA:" + std::to_string(line) + "," + std::to_string(count) + "\n";
    text += "LF:" + std::to_string(lines.size()) + "\nLH:" + std::to_string(count_reached(lines)) +
            "\nend_of_record\n";
  }
  return text;
}

std::string summary_row(const Words& cells) {
  constexpr size_t kColumn = 17;
  std::string row;
  for (size_t i = 0; i < cells.size(); ++i) {
    row += cells[i];
    if (i + 1 < cells.size()) row.resize(std::max(row.size() + 1, (i + 1) * kColumn), ' ');
  }
  return row + "\n";
}

std::string summary_of(const Coverage& coverage) {
  std::string text = "\n" + summary_row({"all lines", "host", "device", "file"});
  for (const auto& [path, file] : coverage) {
    const LineCounts both = file.both();
    if (both.empty()) continue;
    text += summary_row({share_reached(both), share_reached(file.host), share_reached(file.device),
                         relative_path(path)});
  }
  const FileCoverage total = total_of(coverage);
  return text + summary_row({share_reached(total.both()), share_reached(total.host),
                             share_reached(total.device), "total"});
}

}  // namespace

Coverage read_coverage(const Words& programs, const std::string& folder) {
  Coverage coverage;
  for (const std::string& path : files_under(folder, ".device"))
    add_trace(read_file(path), &FileCoverage::device, coverage);
  Words profiles = files_under(folder, ".profraw");
  if (profiles.empty()) return coverage;
  const std::string merged = folder + "/profile";
  profiles.insert(profiles.begin(), {"merge", "-sparse", "-o", merged});
  llvm_tool_output("llvm-profdata", profiles);
  Words binaries = programs;
  for (const std::string& path : files_under(folder, ".libraries")) {
    for (const std::string& library : words_of(read_file(path), "\n")) {
      if (!has_word(binaries, library)) binaries.push_back(library);
    }
  }
  for (const std::string& program : binaries) {
    const Words arguments{"export",         "-format=lcov", "-skip-branches",
                          "-instr-profile", merged,         program};
    add_trace(llvm_tool_output("llvm-cov", arguments), &FileCoverage::host, coverage);
  }
  for (auto& [path, file] : coverage) leave_out_unused_copies(file);
  return coverage;
}

LineCounts FileCoverage::both() const {
  LineCounts lines = host;
  for (const auto& [line, count] : device) lines[line] += std::min<uint64_t>(count, 1);
  return lines;
}

void leave_out_toolkits(const Settings& settings, Coverage& coverage) {
  const auto value_of = [&](std::string_view option) {
    const auto last =
        std::find(settings.compile_flags.rbegin(), settings.compile_flags.rend(), option);
    return last == settings.compile_flags.rend() || last == settings.compile_flags.rbegin()
               ? ""
               : *last.base();
  };
  for (const ToolkitSearch& search :
       {find_hip(value_of("--rocm-path")), find_cuda(value_of("--cuda-path"))}) {
    if (!search.toolkit) continue;
    const std::string headers = absolute_path(search.toolkit->root / "include") + "/";
    std::erase_if(coverage, [&](const auto& file) { return file.first.starts_with(headers); });
  }
}

FileCoverage total_of(const Coverage& coverage) {
  FileCoverage total;
  uint32_t first = 0;
  for (const auto& [path, file] : coverage) {
    for (const auto& [line, count] : file.host) total.host[first + line] = count;
    for (const auto& [line, count] : file.device) total.device[first + line] = count;
    if (const LineCounts both = file.both(); !both.empty()) first += both.rbegin()->first;
  }
  return total;
}

// Rounded down, so that 100% means every line.
std::string share_reached(const LineCounts& lines) {
  if (lines.empty()) return "-";
  const size_t tenths = 1000 * count_reached(lines) / lines.size();
  return fixed(static_cast<double>(tenths) / 10, 1) + "% of " + std::to_string(lines.size());
}

void report_coverage(const Settings& settings, const Words& programs, const std::string& folder,
                     const Results& results) {
  Coverage coverage = read_coverage(programs, folder);
  if (coverage.empty() && files_under(folder, ".profraw").empty()) {
    throw UsageError(
        "this program counts no lines: pass its sources, or build it with\n"
        "  -fprofile-instr-generate -fcoverage-mapping --device-coverage");
  }
  std::erase_if(coverage, [](const auto& file) { return file.second.both().empty(); });
  // The page lists a file with a finding, even if none of its lines are counted.
  for (const PropertyResult& result : results) {
    for (const FindingResult& finding : result.findings) {
      const std::string path = absolute_path(finding.found.file);
      if (is_file(path) && is_users(path)) coverage.try_emplace(path);
    }
  }
  leave_out_toolkits(settings, coverage);
  const std::string notes = try_read_file(folder + "/uncounted").value_or("");
  say(summary_of(coverage));
  warn(notes);
  if (!settings.lcov.empty()) write_file(settings.lcov, to_lcov(coverage));
  if (!settings.html.empty())
    write_file(settings.html, html_page(coverage, read_histories(folder), results, notes));
}

}  // namespace warpfuzz::cli
