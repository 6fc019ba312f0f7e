#include "parse/parquet/fetcher.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace sluice::parse::parquet {
namespace {

constexpr std::size_t max_gap_bytes = 512;
// Held blocks are small enough to be reused by the allocator, and worth a call to read.
constexpr std::size_t max_block_bytes = 128 << 10;
constexpr std::size_t min_direct_bytes = 16 << 10;
constexpr std::size_t max_streams_ahead = 4096;

}  // namespace

void Fetcher::begin_group() {
  if (!groups_.empty()) {
    // A column may end with pages that are of no use, but what was announced has to be read.
    for (Stream& stream : groups_.front().streams) {
      std::vector<char> unused;
      while (stream.position < stream.announced) {
        unused.resize(std::min<std::uint64_t>(stream.announced - stream.position, max_block_bytes));
        if (stream.held.empty()) hold_announced();
        const std::size_t size = take_held(stream, unused);
        stream.position += size;
        unread_bytes_ -= size;
      }
    }
    groups_.pop_front();
  }
  if (groups_.empty()) add_group();
  look_ahead();
}

void Fetcher::read_one_at_a_time(bool one_at_a_time) {
  if (std::exchange(one_at_a_time_, one_at_a_time) || !one_at_a_time) return;
  // What was announced for the old order would all have to be held.
  file_.forget_expected();
  for (; !announced_.empty(); announced_.pop_back()) {
    const auto& [stream, extent] = announced_.back();
    if (stream == nullptr) continue;
    stream->announced = extent.offset;
    unread_bytes_ -= extent.size;
  }
  look_ahead();
}

void Fetcher::read(std::size_t column, std::span<char> into) {
  Stream& stream = groups_.front().streams[column];
  const std::size_t wanted = into.size();
  if (stream.position + wanted > stream.announced) catch_up(column, wanted);
  // The next page is likely to be of the same size.
  announce_lead(stream, 2 * wanted + wanted / 8);
  send_announcement();
  unread_bytes_ -= wanted;
  while (!into.empty()) {
    std::size_t size = take_held(stream, into);
    if (size == 0 && announced_.front().stream == &stream && into.size() >= min_direct_bytes) {
      size = std::min<std::uint64_t>(into.size(), announced_.front().extent.size);
      read_announced(into.first(size));
    } else if (size == 0) {
      hold_announced();
    }
    stream.position += size;
    read_since_looking_ += size;
    into = into.subspan(size);
  }
  if (read_since_looking_ >= ahead_bytes_ / 4) look_ahead();
}

// The forecast was wrong, which costs a round trip. It may be as wrong for the next columns.
void Fetcher::catch_up(std::size_t column, std::size_t size) {
  const std::span streams = std::span(groups_.front().streams).subspan(column);
  announce(streams.front(), streams.front().position + size);
  if (one_at_a_time_) {
    look_ahead();
    return;
  }
  const std::uint64_t enough = std::min(unread_bytes_ + ahead_bytes_, 2 * ahead_bytes_);
  for (Stream& stream : streams) {
    if (unread_bytes_ >= enough) break;
    announce_lead(stream, 2 * size + size / 8);
  }
}

void Fetcher::add_group() {
  Group& group = groups_.emplace_back();
  for (const Chunk& chunk : later_.front().chunks) {
    group.streams.push_back({chunk.extent});
    group.bytes += chunk.extent.size;
  }
  later_ = later_.subspan(1);
  group.order.resize(group.streams.size());
  std::iota(group.order.begin(), group.order.end(), 0);
  std::ranges::sort(group.order, {},
                    [&](std::size_t column) { return group.streams[column].extent.offset; });
}

void Fetcher::look_ahead() {
  read_since_looking_ = 0;
  std::uint64_t room = ahead_bytes_;
  for (std::size_t index = 0; look_ahead_in(groups_[index], room) && room > ahead_bytes_ / 4;) {
    if (++index < groups_.size()) continue;
    const bool are_enough =
        index > 1 && index * (groups_[0].streams.size() + 1) > max_streams_ahead;
    if (later_.empty() || are_enough) break;
    add_group();
  }
  send_announcement();
}

bool Fetcher::look_ahead_in(Group& group, std::uint64_t& room) {
  // Columns that are read side by side go through the same share of their bytes.
  const double share = static_cast<double>(room) / static_cast<double>(group.bytes + 1);
  bool is_all_announced = true;
  for (const std::size_t column : group.order) {
    Stream& stream = group.streams[column];
    const auto own = static_cast<std::uint64_t>(share * static_cast<double>(stream.extent.size));
    announce_lead(stream, one_at_a_time_ ? room : own + ahead_bytes_ / 8 / group.streams.size());
    room -= std::min(room, stream.announced - stream.position);
    is_all_announced &= stream.announced >= stream.extent.end();
  }
  return is_all_announced;
}

// Unless so little is missing that it is not worth a request.
void Fetcher::announce_lead(Stream& stream, std::uint64_t lead) {
  const std::uint64_t end = std::min(stream.position + lead, stream.extent.end());
  if (end > stream.announced && (end == stream.extent.end() || end - stream.announced > lead / 8)) {
    announce(stream, end);
  }
}

void Fetcher::announce(Stream& stream, std::uint64_t end) {
  const std::uint64_t begin = std::exchange(stream.announced, end);
  unread_bytes_ += end - begin;
  if (unsent_.size == 0 || begin < unsent_.end() || begin - unsent_.end() > max_gap_bytes) {
    send_announcement();
    unsent_.offset = begin;
  } else if (begin > unsent_.end()) {
    announced_.push_back({nullptr, {unsent_.end(), begin - unsent_.end()}});
  }
  unsent_.size = end - unsent_.offset;
  announced_.push_back({&stream, {begin, end - begin}});
}

void Fetcher::send_announcement() {
  if (unsent_.size > 0) file_.expect(std::exchange(unsent_, {}));
}

std::size_t Fetcher::take_held(Stream& stream, std::span<char> into) {
  if (stream.held.empty()) return 0;
  const std::string_view block = stream.held.front().view();
  const std::size_t size = block.copy(into.data(), into.size(), stream.held_position);
  stream.held_position += size;
  if (stream.held_position == block.size()) {
    held_bytes_ -= block.size();
    stream.held.erase(stream.held.begin());
    stream.held_position = 0;
  }
  return size;
}

void Fetcher::read_announced(std::span<char> into) {
  Extent& extent = announced_.front().extent;
  file_.read(extent.offset, into);
  extent = {extent.offset + into.size(), extent.size - into.size()};
  if (extent.size == 0) announced_.pop_front();
}

void Fetcher::hold_announced() {
  Stream* const stream = announced_.front().stream;
  const std::size_t size = std::min<std::uint64_t>(announced_.front().extent.size, max_block_bytes);
  PaddedBuffer block;
  block.reserve(size);
  read_announced({block.data(), size});
  if (stream == nullptr) return;
  block.set_size(size);
  held_bytes_ += size;
  stream->held.push_back(std::move(block));
}

}  // namespace sluice::parse::parquet
