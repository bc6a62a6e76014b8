// Forks workers, hands them cases, watches their time and memory, and reads what they leave.
#include "engine/running/worker.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <iostream>

#include "device/host_stack.hpp"
#include "device/options.hpp"
#include "engine/running/crashes.hpp"
#include "engine/running/watchdog.hpp"
#include "engine/support/error.hpp"
#include "engine/support/files.hpp"
#include "engine/support/text.hpp"

namespace warpfuzz::engine {
namespace {

constexpr int kPollMilliseconds = 50;
// Output wakes the supervisor more often than the watchdog needs.
constexpr double kLookSeconds = 0.04;
// Leaves enough for the first and the last blocks of most kernels.
constexpr uint64_t kQuickSampleShare = 128;

volatile std::sig_atomic_t was_interrupted = 0;

bool send_byte(int socket) { return send(socket, "", 1, MSG_NOSIGNAL) == 1; }

bool receive_byte(int socket) {
  char byte = 0;
  ssize_t size = 0;
  while ((size = read(socket, &byte, 1)) < 0 && errno == EINTR) continue;
  return size == 1;
}

std::vector<std::string> all_of(const TextLog& log) {
  size_t offset = 0;
  return log.read(offset);
}

}  // namespace

InterruptCatcher::InterruptCatcher() {
  struct sigaction action{};
  action.sa_handler = [](int) { was_interrupted = 1; };
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, &on_interrupt_);
  sigaction(SIGTERM, &action, &on_termination_);
}

InterruptCatcher::~InterruptCatcher() {
  sigaction(SIGINT, &on_interrupt_, nullptr);
  sigaction(SIGTERM, &on_termination_, nullptr);
}

bool interrupted() { return was_interrupted != 0; }

Worker::Worker(const Property& property, WorkerOptions options)
    : property_(property), options_(std::move(options)), journal_(make_journal()) {}

void Worker::start(const std::function<void()>& child) {
  journal_->names.clear();
  journal_->error.clear();
  journal_->findings.clear();
  journal_->cases_in_process = names_read_ = 0;
  journal_->running = journal_->went_on_after_finding = false;
  std::cout.flush();
  std::fflush(nullptr);
  if (options_.drops_repeats && !options_.silent)
    std::ranges::for_each(relays_, &OutputRelay::open);
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0 || (process_ = fork()) < 0) {
    process_ = 0;
    throw UsageError(std::string("cannot start a worker process: ") + std::strerror(errno));
  }
  socket_ = ends[process_ == 0 ? 1 : 0];
  close(ends[process_ == 0 ? 0 : 1]);
  if (process_ != 0) {
    std::ranges::for_each(relays_, &OutputRelay::listen);
    return;
  }

  std::ranges::for_each(relays_, &OutputRelay::take_over_in_worker);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGTERM, SIG_DFL);
  if (options_.silent) {
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
  }
  device::options().symbolize &= options_.symbolize;
  if (options_.quick_samples) device::options().sample_budget /= kQuickSampleShare;
  // Nothing may return or unwind into the supervisor's code.
  [&]() noexcept { child(); }();
  _exit(0);
}

void Worker::serve() {
  Journal& journal = *journal_;
  Runner& runner = Runner::create(journal, options_.runner);
  while (receive_byte(socket_) && journal.size >= 0) {
    runner.run(property_, {journal.given.span(), journal.seed, journal.size, journal.from_file});
    std::cout.flush();
    std::fflush(stdout);
    send_byte(socket_);
  }
  runner.retire();
}

CaseResult Worker::run(const Source& source) {
  Journal& journal = *journal_;
  journal.given.size = std::min(source.given.size(), kMaxChoices);
  std::copy_n(source.given.begin(), journal.given.size, journal.given.choices);
  journal.seed = source.seed;
  journal.size = source.size;
  journal.from_file = source.from_file;
  if (process_ == 0) start([&] { serve(); });
  const double started = now();
  send_byte(socket_);
  const Wait how = wait(interrupted);
  const double seconds = now() - started;
  CaseResult result = collect(how);
  result.seconds = seconds;
  return result;
}

CaseResult Worker::supervise(const std::function<void(Journal&, const RunnerOptions&)>& search,
                             const std::function<bool()>& should_stop) {
  stop();
  start([&] { search(*journal_, options_.runner); });
  CaseResult result = collect(wait(should_stop));
  result.seconds = case_seconds_;
  return result;
}

Worker::Wait Worker::wait(const std::function<bool()>& should_stop) {
  Watchdog watchdog(process_, *journal_, options_.timeout, options_.large_timeout);
  gave_up_ = false;
  for (double next_look = now() + kLookSeconds;;) {
    pollfd ready[] = {{relays_[0].descriptor(), POLLIN, 0},
                      {relays_[1].descriptor(), POLLIN, 0},
                      {socket_, POLLIN, 0}};
    poll(ready, std::size(ready), kPollMilliseconds);
    for (size_t i = 0; i < relays_.size(); ++i) {
      if (ready[i].revents != 0) relays_[i].forward();
    }
    if (ready[2].revents != 0) return receive_byte(socket_) ? Wait::kReplied : Wait::kDied;
    if (now() < next_look) continue;
    next_look = now() + kLookSeconds;
    const Watchdog::Action action = watchdog.look();
    case_seconds_ = watchdog.case_seconds();
    if (action == Watchdog::kReportHang) kill(process_, kTimeoutSignal);
    gave_up_ = action == Watchdog::kGiveUp;
    // A case that may be a hang is seen through, or a short run would miss every one.
    if (gave_up_ || (should_stop() && (interrupted() || !watchdog.suspects_hang()))) {
      kill(process_, SIGKILL);
      return gave_up_ ? Wait::kDied : Wait::kStopped;
    }
  }
}

int Worker::reap() {
  close(socket_);
  int status = 0;
  while (waitpid(process_, &status, 0) < 0 && errno == EINTR) continue;
  process_ = 0;
  std::ranges::for_each(relays_, &OutputRelay::finish);
  const std::vector<std::string> symbols = all_of(journal_->symbols);
  for (size_t i = 0; i + 1 < symbols.size(); i += 2) {
    device::learn_symbolized(whole_number(symbols[i]), symbols[i + 1]);
  }
  journal_->symbols.clear();
  return status;
}

void Worker::stop() {
  if (process_ == 0) return;
  journal_->size = -1;
  send_byte(socket_);
  reap();
}

// The worker ended in the middle of a case without a word.
void Worker::explain_death(int status, CaseResult& result) {
  const bool out_of_memory =
      WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL && journal_->is_large();
  if (result.ending == Ending::kAccepted && (gave_up_ || out_of_memory)) {
    result.ending = Ending::kTooLarge;
  }
  // A sanitizer ends the process even after a report that is suppressed.
  if (result.ending == Ending::kAccepted && journal_->went_on_after_finding) {
    result.ending = Ending::kDiscarded;
  } else if (result.ending == Ending::kAccepted) {
    const device::Frame place{0, property_.name + "_property", absolute_path(property_.place.file),
                              property_.place.line};
    const device::Finding finding{
        device::FindingKind::kHostCrash,
        0,
        WIFSIGNALED(status)
            ? "Host code was ended by a signal: " + std::string(strsignal(WTERMSIG(status)))
            : "Host code ended the process with status " + std::to_string(WEXITSTATUS(status)),
        {place}};
    result.ending = Ending::kFinding;
    result.findings.push_back(describe_finding(finding));
  }
  ++journal_->tally[result.ending];
}

CaseResult Worker::collect(Wait how) {
  const int status = how == Wait::kReplied ? 0 : reap();
  Journal& journal = *journal_;
  for (const std::string& name : journal.names.read(names_read_)) intern(name);
  CaseResult result;
  result.ending = journal.ending;
  result.choices.assign(journal.record.choices,
                        journal.record.choices + std::min(journal.record.size, kMaxChoices));
  result.earlier_cases =
      journal.cases_in_process - (journal.running || journal.cases_in_process == 0 ? 0 : 1);
  result.sampled = journal.sampled;
  result.not_judged = journal.not_judged;
  result.suppressed = journal.suppressed;
  result.is_large = journal.is_large();
  result.hidden_bits = journal.hidden_bits();
  result.after_known_finding = journal.went_on_after_finding;
  result.error = joined(all_of(journal.error), "");

  const std::vector<std::string> fields = all_of(journal.findings);
  for (size_t i = 0; i < fields.size(); ++i) {
    if (i % kFoundFields.size() == 0) result.findings.emplace_back();
    result.findings.back().*kFoundFields[i % kFoundFields.size()] = fields[i];
  }
  const std::vector<std::string> parts = all_of(journal.mismatches);
  const auto number = [&](size_t i) { return static_cast<uint32_t>(whole_number(parts[i])); };
  for (size_t i = 0; i + 3 < parts.size(); i += 4) {
    result.mismatches.push_back(
        {static_cast<Mismatch::Kind>(number(i)), number(i + 1), number(i + 2), parts[i + 3]});
  }
  if (how == Wait::kStopped && result.findings.empty()) {
    result.ending = Ending::kDiscarded;
  } else if (how == Wait::kDied && journal.running) {
    explain_death(status, result);
  }
  if (result.ending == Ending::kFinding && result.findings.empty())
    result.ending = Ending::kTooLarge;
  return result;
}

}  // namespace warpfuzz::engine
