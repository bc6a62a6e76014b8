// The memory that a worker shares with its supervisor.
#include "engine/running/journal.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "engine/running/work_time.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace warpfuzz::engine {

namespace {

// So that one huge message cannot lose a finding.
constexpr size_t kLongestText = 1 << 17;

}  // namespace

uint64_t Tally::cases() const {
  return std::accumulate(endings.begin(), endings.end(), uint64_t{0});
}

uint64_t Tally::judged() const {
  const uint64_t accepted = (*this)[Ending::kAccepted];
  return accepted - std::min(accepted, not_judged);
}

std::vector<std::string> TextLog::all() const {
  size_t offset = 0;
  return read(offset);
}

void TextLog::append(std::span<const std::string_view> texts) {
  size_t end = size_;
  for (std::string_view text : texts) {
    text = text.substr(0, kLongestText);
    const auto length = static_cast<uint32_t>(text.size());
    if (end + sizeof length + length > sizeof bytes_) return;
    std::memcpy(bytes_ + end, &length, sizeof length);
    std::copy(text.begin(), text.end(), bytes_ + end + sizeof length);
    end += sizeof length + length;
  }
  size_ = end;
}

// A worker that has gone wrong may have written anywhere, so lengths are checked.
std::vector<std::string> TextLog::read(size_t& offset) const {
  std::vector<std::string> texts;
  const size_t end = std::min<size_t>(size_, sizeof bytes_);
  for (uint32_t length = 0; offset + sizeof length <= end; offset += length) {
    std::memcpy(&length, bytes_ + offset, sizeof length);
    offset += sizeof length;
    texts.emplace_back(bytes_ + offset, std::min<size_t>(length, end - offset));
  }
  return texts;
}

bool Restarts::is_harmless(Key draw) const {
  const auto entry = std::ranges::find(draws.entries(), draw, &KeyedRows<Counts>::Entry::key);
  if (entry == draws.entries().end() || entry->row.fatal == 0) return true;
  // Where cases are slow, a restart costs no more than a few, but it also loses what was learnt.
  constexpr double kLeastCasesLost = 16;
  const double case_seconds = (work_time() - search_started - lost_seconds) / edits;
  const double cases_lost = std::max(kLeastCasesLost, lost_seconds / count / case_seconds);
  return entry->row.fatal * cases_lost <= entry->row.tried;
}

bool Restarts::can_risk(std::span<const Key> changes) const {
  constexpr double kShare = 0.15;
  return lost_seconds == 0 || lost_seconds < kShare * (work_time() - search_started) ||
         std::ranges::all_of(changes, [&](Key draw) { return is_harmless(draw); });
}

void Restarts::note_edit(std::span<const Key> changes) {
  if (lost_seconds == 0) return;
  ++edits;
  for (const Key key : changes) {
    Counts* counts = draws.find_or_add(key);
    if (counts != nullptr && std::exchange(counts->last_edit, edits) != edits) ++counts->tried;
  }
}

void Restarts::note_restart() {
  ++count;
  for (const auto& [key, counts] : draws.entries()) {
    if (counts.last_edit == edits) ++draws.find_or_add(key)->fatal;
  }
}

bool Journal::is_large() const {
  // A block for each of 2^16 rows already takes the virtual GPU about a second.
  constexpr double kLargeExtentBits = 15.9;
  constexpr uint64_t kLargeBytes = 4 << 20;
  // A few launches for each of many steps, as in a decoder. An endless loop outruns its sizes.
  constexpr uint64_t kManyLaunches = 200;
  constexpr double kLaunchesPerItem = 16;
  const double bits = extent_bits(record.span());
  const bool has_many_steps = launches >= kManyLaunches &&
                              static_cast<double>(launches) <= kLaunchesPerItem * std::exp2(bits);
  return buffer_bytes > kLargeBytes || bits > kLargeExtentBits || has_many_steps;
}

double Journal::hidden_bits() const {
  const double buffer_bits = std::log2(static_cast<double>(std::max<uint64_t>(longest_buffer, 1)));
  return std::max(0.0, buffer_bits - extent_bits(record.span()));
}

void Unmap::operator()(Journal* journal) const { munmap(journal, sizeof(Journal)); }

std::unique_ptr<Journal, Unmap> make_journal() {
  void* memory = mmap(nullptr, sizeof(Journal), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) throw UsageError("out of memory for a worker process");
  return std::unique_ptr<Journal, Unmap>(static_cast<Journal*>(memory));
}

}  // namespace warpfuzz::engine
