// Reads /proc. A process may end at any moment, so a file that is missing counts as empty.
#include "support/process_state.hpp"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <ctime>

#include "support/files.hpp"
#include "support/text.hpp"

namespace warpfuzz::inline support {
namespace {

std::string folder_of(pid_t process) { return "/proc/" + std::to_string(process); }

std::string read_if_there(const std::string& path) { return try_read_file(path).value_or(""); }

// The file of that name for each thread.
std::vector<std::string> read_for_threads(pid_t process, const char* name) {
  const std::string tasks = folder_of(process) + "/task/";
  std::vector<std::string> texts;
  for (const std::string& id : names_in(tasks))
    texts.push_back(read_if_there(tasks + id + "/" + name));
  return texts;
}

pid_t tracer_of(pid_t process) {
  constexpr std::string_view kField = "TracerPid:\t";
  const std::string status = read_if_there(folder_of(process) + "/status");
  const size_t at = status.find(kField);
  return at == status.npos ? 0
                           : static_cast<pid_t>(whole_number(status.substr(at + kField.size())));
}

}  // namespace

std::vector<pid_t> children_of_process(pid_t process) {
  std::vector<pid_t> children;
  for (const std::string& text : read_for_threads(process, "children")) {
    for (const std::string& word : split(text, ' ')) {
      if (const auto child = static_cast<pid_t>(whole_number(word)); child > 0)
        children.push_back(child);
    }
  }
  return children;
}

Activity activity_of(pid_t process) {
  Activity activity = Activity::kAsleep;
  for (const std::string& text : read_for_threads(process, "stat")) {
    // The state follows the program's name, which is in parentheses and may hold anything.
    const size_t name_end = text.rfind(") ");
    const char state = name_end != std::string::npos ? text[name_end + 2] : 'Z';
    if (state == 'R' || state == 'D') return Activity::kBusy;
    if (state == 'T' || state == 't') activity = Activity::kStopped;
  }
  const std::vector<pid_t> children = children_of_process(process);
  // Some libraries start a debugger on themselves to print a stack. That is their own wait.
  if (activity == Activity::kStopped && std::ranges::count(children, tracer_of(process)) != 0)
    activity = Activity::kAsleep;
  for (const pid_t child : children) activity = std::max(activity, activity_of(child));
  return activity;
}

double processor_seconds(pid_t process) {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &time) != 0) return 0;
  return seconds_of(time);
}

uint64_t resident_bytes(pid_t process) {
  const std::vector<std::string> pages = split(read_if_there(folder_of(process) + "/statm"), ' ');
  return pages.size() > 1 ? whole_number(pages[1]) * getpagesize() : 0;
}

void kill_with_descendants(pid_t process) {
  kill(process, SIGSTOP);  // So that it starts no more.
  for (const pid_t child : children_of_process(process)) kill_with_descendants(child);
  kill(process, SIGKILL);
}

}  // namespace warpfuzz::inline support
