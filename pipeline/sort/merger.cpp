#include "pipeline/sort/merger.h"

#include <utility>

namespace sluice::pipeline {
namespace {

constexpr std::uint64_t last_word = ~std::uint64_t{0};
constexpr std::size_t head_bytes = 16;

}  // namespace

Merger::Merger(std::span<const Run> runs, Ranks ranks, KeyRange range)
    : ranks_(ranks),
      range_(std::move(range)),
      heads_(std::max<std::size_t>(runs.size(), 1)),
      losers_(heads_.size()),
      end_word_(range_.to ? Entry::word_of(parse::PaddedBuffer(*range_.to).view(), 0) : last_word) {
  cursors_.reserve(runs.size());
  for (const Run& run : runs) {
    cursors_.emplace_back(run, range_.from);
    const Head& head = heads_[cursors_.size() - 1];
    do {
      advance(cursors_.size() - 1);
    } while (head.entry != nullptr && Entry(head.entry).key() < range_.from);
  }
  winner_ = play(1);
}

std::uint32_t Merger::play(std::size_t node) {
  if (node >= heads_.size()) return static_cast<std::uint32_t>(node - heads_.size());
  std::uint32_t winner = play(2 * node);
  losers_[node] = play(2 * node + 1);
  if (goes_before(heads_[losers_[node]], heads_[winner])) std::swap(winner, losers_[node]);
  return winner;
}

inline void Merger::advance(std::size_t run) {
  const char* at = nullptr;
  do {
    at = cursors_[run].next(packed_);
  } while (at != nullptr && ranks_[Entry(at).origin().source] == withdrawn_rank);
  heads_[run] = at == nullptr ? Head{last_word, last_word, nullptr}
                              : Head{Entry(at).key_word(0), Entry(at).key_word(8), at};
}

inline bool Merger::goes_before(const Head& left, const Head& right) const {
  __extension__ using Start = unsigned __int128;
  if (((left.high ^ right.high) | (left.low ^ right.low)) == 0) return wins_tie(left, right);
  return (Start{left.high} << 64 | left.low) < (Start{right.high} << 64 | right.low);
}

bool Merger::wins_tie(const Head& left, const Head& right) const {
  if (left.entry == nullptr || right.entry == nullptr) return left.entry != nullptr;
  const Entry first(left.entry);
  const Entry second(right.entry);
  for (std::size_t depth = head_bytes; depth < first.key().size(); depth += 8) {
    if (first.key_word(depth) != second.key_word(depth))
      return first.key_word(depth) < second.key_word(depth);
  }
  const Origin one = first.origin();
  const Origin other = second.origin();
  return one.source != other.source ? ranks_[one.source] < ranks_[other.source]
                                    : one.number < other.number;
}

const char* Merger::next() {
  if (std::exchange(has_begun_, true) && heads_[winner_].entry != nullptr) {
    advance(winner_);
    std::uint32_t winner = winner_;
    for (std::size_t node = (winner + heads_.size()) / 2; node > 0; node /= 2) {
      // With no branch, since half of them would be mispredicted.
      const std::uint32_t loser = losers_[node];
      const std::uint32_t swap = (winner ^ loser) & -static_cast<std::uint32_t>(
                                                        goes_before(heads_[loser], heads_[winner]));
      losers_[node] = loser ^ swap;
      winner ^= swap;
    }
    winner_ = winner;
  }
  const Head& head = heads_[winner_];
  if (head.entry == nullptr) return nullptr;
  if (head.high >= end_word_ && range_.to && Entry(head.entry).key() >= *range_.to) return nullptr;
  return head.entry;
}

bool Merger::fill(RecordBuffer& records, bool with_origins) {
  while (records.text.size() < RecordBuffer::usual_bytes) {
    const char* const at = next();
    if (at == nullptr) return false;
    records.add_line(Entry(at).record());
    if (with_origins) records.origins.push_back(Entry(at).origin());
  }
  return true;
}

void Merger::drain(bool with_origins, const std::function<void(const Records&)>& take) {
  RecordBuffer records;
  for (bool has_more = true; has_more; records.clear()) {
    has_more = fill(records, with_origins);
    if (!records.empty()) take(records.view());
  }
}

}  // namespace sluice::pipeline
