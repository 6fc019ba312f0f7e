#include "pipeline/grouper.h"

#include <limits>
#include <utility>

#include <fmt/core.h>

#include "parse/format_error.h"
#include "parse/json_text.h"

namespace sluice::pipeline {

Grouper::Grouper(RecordSink& next, Pager* pager, RejectSink& rejects, GroupSettings settings,
                 bool checks_fields)
    : next_(next),
      pager_(pager),
      rejects_(rejects),
      settings_(std::move(settings)),
      checks_fields_(checks_fields),
      keys_(settings_.keys, census_) {
  settings_.keys.enlist(census_);
}

void Grouper::add(const Records& records) {
  for (std::size_t index = 0; index < records.size(); ++index) {
    next_key_.set_size(0);
    if (const std::string cause = keys_.append_key(records[index], next_key_); !cause.empty()) {
      rejects_.reject(records.origins[index], cause, records[index]);
      continue;
    }
    if (next_key_.view() != key_.view() || (!settings_.joins_empty && keys_.lacks_a_value())) {
      close_group();
      std::swap(key_, next_key_);
    }
    add_member(records[index], records.origins[index]);
  }
  out_.pass_to(next_);
}

void Grouper::add_member(std::string_view record, const Origin& origin) {
  if (!refusal_.empty()) return rejects_.reject(origin, refusal_, record);
  if (size_++ == 0) origin_ = origin;
  // With room for the closing bracket.
  char* const at = out_.text.room_for(record.size() + 2);
  *at = size_ == 1 ? '[' : ',';
  out_.text.end_at(parse::write_padded(at + 1, record));

  const std::size_t bytes = out_.text.size() - out_.view().start_of(out_.ends.size());
  if (pager_ != nullptr) {
    members_.push_back(origin);
    if (bytes > pager_->room()) {
      out_.text.append("]");
      refuse_group(pager_->why_too_long());
    }
  } else if (bytes > settings_.max_held_bytes) {
    set_aside();
  }
}

void Grouper::close_group() {
  if (size_ > 0 && refusal_.empty()) {
    if (size_ > std::numeric_limits<std::uint32_t>::max())
      throw parse::FormatError("a group has more than 4,294,967,295 records; group by more fields");
    origin_.records = static_cast<std::uint32_t>(size_);
    out_.text.append("]");
    const std::string_view group = out_.text.view().substr(out_.view().start_of(out_.ends.size()));
    if (const std::string why = pager_ != nullptr ? pager_->why_unfit(group, origin_) : "";
        !why.empty()) {
      refuse_group(why);
    } else {
      if (aside_) pass_on_long_group();
      out_.end_record();
      out_.origins.push_back(origin_);
      ++groups_;
      // Whoever has the start of a line is kept from other work until it ends.
      if (std::exchange(aside_, nullptr)) out_.pass_to(next_);
    }
  }
  size_ = 0;
  members_.clear();
  refusal_.clear();
}

// The group is whole at the end of the text.
void Grouper::refuse_group(std::string_view why) {
  const std::size_t begin = out_.view().start_of(out_.ends.size());
  auto origin = members_.begin();
  parse::fields::for_each_element(out_.text.view().substr(begin), [&](std::string_view record) {
    if (refusal_.empty()) {
      // The keys in hand may be those of the next group.
      KeyMaker keys(settings_.keys, census_);
      parse::PaddedBuffer unused;
      keys.append_key(record, unused);
      refusal_ = fmt::format("its group, {}, {}", keys.describe(), why);
    }
    rejects_.reject(*origin++, refusal_, record);
  });
  out_.text.set_size(begin);
}

void Grouper::set_aside() {
  out_.pass_to(next_);
  if (!aside_) aside_ = settings_.make_scratch();
  aside_->append(out_.text.view());
  out_.text.set_size(0);
}

// All but the end, which is still in memory.
void Grouper::pass_on_long_group() {
  parse::PaddedBuffer piece;
  for (std::uint64_t offset = 0; offset < aside_->size(); offset += piece.size()) {
    piece.reserve(RecordBuffer::usual_bytes);
    piece.set_size(std::min<std::uint64_t>(piece.capacity(), aside_->size() - offset));
    aside_->read_some(offset, {piece.data(), piece.size()});
    next_.add({piece.view(), {}});
  }
}

void Grouper::finish() {
  if (const auto complaint = census_.complaint(); complaint && checks_fields_)
    throw parse::FormatError(*complaint);
  close_group();
  out_.pass_to(next_);
}

std::size_t Grouper::retained_bytes() const {
  return out_.retained_bytes() + members_.capacity() * sizeof(Origin) + keys_.retained_bytes() +
         key_.capacity() + next_key_.capacity() + (aside_ ? aside_->retained_bytes() : 0);
}

}  // namespace sluice::pipeline
