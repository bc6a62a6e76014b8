#include "device/memory/storage.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace warpfuzz::device {
namespace {

using abi::Cell;

constexpr uint64_t kPage = kFillPageBytes;
// Up to here, initialising every cell costs less than the page faults of a sparse mapping.
constexpr uint64_t kMaxEagerBytes = 256 << 10;

uint64_t cells_for(uint64_t bytes, unsigned granule_log) {
  return (bytes + (1U << granule_log) - 1) >> granule_log;
}

Content::Kind kind_of(const Cell& cell) {
  const bool unwritten = (cell.write & ~abi::kHasWriters) == abi::kBlank ||
                         (cell.write != kGuarded && (cell.write & abi::kTainted) != 0);
  return unwritten ? Content::Kind::kUnwritten : Content::Kind::kInPlace;
}

}  // namespace

void Content::produce(uint64_t offset, uint64_t bytes, std::byte* to) const {
  if (kind != Kind::kRule) {
    std::memset(to, byte, bytes);
    return;
  }
  for (uint64_t at = offset + shift, end = at + bytes; at < end;) {
    const uint64_t page = at / kPage * kPage;
    const uint64_t count = std::min(end, page + kPage) - at;
    alignas(64) std::array<std::byte, kPage> whole;
    (*rule)(page, {whole.data(), std::min(kPage, rule_bytes - page)});
    to = std::copy_n(whole.data() + (at - page), count, to);
    at += count;
  }
}

Storage::Storage(uint64_t bytes, std::byte* external)
    : size_(bytes), lazy_(bytes > kMaxEagerBytes), external_(external != nullptr), data_(external) {
  if (!external_) {
    owned_data_ = allocate(bytes);
    data_ = owned_data_.data();
  }
  cells_ = allocate(cells_for(bytes, granule_log_) * sizeof(Cell));
  assign(0, bytes, {external_ ? Content::Kind::kInPlace : Content::Kind::kUnwritten});
}

Buffer Storage::allocate(uint64_t bytes) const {
  return lazy_ ? Buffer::sparse(bytes) : Buffer::recycled(bytes);
}

abi::Taint& Storage::taint_at(uint64_t offset) {
  if (taints_.size() == 0) taints_ = allocate(cells_for(size_, granule_log_) * sizeof(abi::Taint));
  return taints_.data<abi::Taint>()[offset >> granule_log_];
}

void Storage::publish_to(abi::ObjectEntry* entry) {
  if (entry_ != nullptr) std::ranges::fill(entry_->cell_count, 0);
  entry_ = entry;
  if (entry == nullptr) return;
  std::ranges::fill(entry->cell_count, 0);
  entry->cell_count[granule_log_] = size_ >> granule_log_;
  entry->data = data_;
  entry->cells = cell_at(0);
}

template <class Visit>
void Storage::for_each_run(uint64_t begin, uint64_t end, Visit visit) const {
  if (!lazy_) {
    if (begin < end) visit(begin, end, true);
    return;
  }
  auto next = present_pages_.lower_bound(begin / kPage);
  while (begin < end) {
    uint64_t stop = next == present_pages_.end() ? end : *next * kPage;
    const bool present = stop <= begin;
    for (; present && stop < end && next != present_pages_.end() && *next * kPage == stop; ++next) {
      stop += kPage;
    }
    stop = std::min(stop, end);
    visit(begin, stop, present);
    begin = stop;
  }
}

void Storage::refine(uint64_t alignment) {
  const unsigned coarse_log = granule_log_;
  const Buffer coarse_cells = std::move(cells_);
  const Buffer coarse_taints = std::move(taints_);
  granule_log_ = std::countr_zero(alignment);
  const unsigned granule = 1U << granule_log_;
  cells_ = allocate(cells_for(size_, granule_log_) * sizeof(Cell));
  for_each_run(0, size_, [&](uint64_t begin, uint64_t end, bool present) {
    for (uint64_t at = begin; present && at < end; at += granule) {
      Cell& cell = *cell_at(at) = coarse_cells.data<Cell>()[at >> coarse_log];
      if (coarse_taints.size() == 0 || (cell.write & abi::kTainted) == 0) continue;
      taint_at(at) = coarse_taints.data<abi::Taint>()[at >> coarse_log];
    }
  });
  publish_to(entry_);
}

void Storage::align_cells_to(uint64_t begin, uint64_t end) {
  const uint64_t edges = begin | (end == size_ ? 0 : end);
  if ((edges & ((1U << granule_log_) - 1)) != 0) refine(edges);
}

void Storage::materialize(uint64_t offset, uint64_t bytes) {
  for (uint64_t page = offset / kPage * kPage; page < offset + bytes; page += kPage) {
    if (cell_at(page)->write != abi::kAbsent) continue;
    present_pages_.insert(page / kPage);
    absent_content_.for_each(
        page, std::min(page + kPage, size_),
        [&](uint64_t begin, uint64_t end, const Content& content) { apply(begin, end, content); });
  }
}

void Storage::apply(uint64_t begin, uint64_t end, const Content& content) {
  if (content.kind != Content::Kind::kInPlace) content.produce(begin, end - begin, data_ + begin);
  const bool written = external_ || content.kind != Content::Kind::kUnwritten;
  reset_cells(begin, end, written ? abi::kHostWritten : abi::kBlank);
}

void Storage::reset_cells(uint64_t begin, uint64_t end, abi::Stamp write) {
  guards_.for_each(begin, end, [&](uint64_t from, uint64_t to, bool guarded) {
    std::fill_n(cell_at(from), cells_for(to - from, granule_log_),
                Cell{guarded ? kGuarded : write, 0});
  });
}

void Storage::assign(uint64_t offset, uint64_t bytes, const Content& content) {
  align_cells_to(offset, offset + bytes);
  // The host may look at external memory at any time, so its bytes cannot wait.
  const bool in_place = external_ && content.kind != Content::Kind::kInPlace;
  if (in_place) content.produce(offset, bytes, data_ + offset);
  const Content kept = in_place ? Content{Content::Kind::kInPlace} : content;
  if (lazy_) absent_content_.assign(offset, offset + bytes, kept);
  for_each_run(offset, offset + bytes, [&](uint64_t begin, uint64_t end, bool present) {
    if (present) apply(begin, end, kept);
  });
}

void Storage::write(uint64_t offset, uint64_t bytes, const std::byte* from) {
  std::memmove(data_ + offset, from, bytes);
  assign(offset, bytes, {Content::Kind::kInPlace});
}

void Storage::read(uint64_t offset, uint64_t bytes, std::byte* to) const {
  const auto produce = [&](uint64_t begin, uint64_t end, const Content& content) {
    if (content.kind == Content::Kind::kInPlace) {
      std::memmove(to + (begin - offset), data_ + begin, end - begin);
    } else {
      content.produce(begin, end - begin, to + (begin - offset));
    }
  };
  for_each_run(offset, offset + bytes, [&](uint64_t begin, uint64_t end, bool present) {
    if (present) {
      produce(begin, end, {Content::Kind::kInPlace});
    } else {
      absent_content_.for_each(begin, end, produce);
    }
  });
}

void Storage::set_guarded(uint64_t offset, uint64_t bytes, bool guarded) {
  align_cells_to(offset, offset + bytes);
  guards_.assign(offset, offset + bytes, guarded);
  for_each_run(offset, offset + bytes, [&](uint64_t begin, uint64_t end, bool present) {
    for (uint64_t at = begin; present && at < end; at += 1U << granule_log_) {
      Cell& cell = *cell_at(at);
      if (guarded || cell.write == kGuarded) cell = {guarded ? kGuarded : abi::kHostWritten, 0};
    }
  });
}

void Storage::describe(uint64_t offset, uint64_t bytes, const Visitor& visit) const {
  for_each_run(offset, offset + bytes, [&](uint64_t begin, uint64_t end, bool present) {
    if (!present) return absent_content_.for_each(begin, end, visit);
    while (begin < end) {
      Cell* cell = cell_at(begin);
      const Content::Kind kind = kind_of(*cell);
      const Cell* other = std::find_if(cell, cell_at(end - 1) + 1,
                                       [&](const Cell& next) { return kind_of(next) != kind; });
      const uint64_t stop = std::min<uint64_t>(end, (other - cell_at(0)) << granule_log_);
      visit(begin, stop, {kind});
      begin = stop;
    }
  });
}

void Storage::forget_history() {
  for_each_run(0, size_, [&](uint64_t begin, uint64_t end, bool present) {
    if (!present) return;
    describe(begin, end - begin, [&](uint64_t from, uint64_t to, const Content& content) {
      reset_cells(from, to,
                  content.kind == Content::Kind::kUnwritten ? abi::kBlank : abi::kHostWritten);
    });
  });
}

}  // namespace warpfuzz::device
