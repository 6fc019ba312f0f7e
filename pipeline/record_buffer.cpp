#include "pipeline/record_buffer.h"

#include <algorithm>

namespace sluice::pipeline {

void RecordBuffer::append(const Records& records) {
  const auto offset = static_cast<std::uint32_t>(text.size());
  text.append(records.text);
  for (const std::uint32_t end : records.ends) ends.push_back(offset + end);
  origins.insert(origins.end(), records.origins.begin(), records.origins.end());
}

void RecordBuffer::truncate(std::size_t count) {
  text.set_size(view().start_of(count));
  ends.resize(count);
  origins.resize(std::min(origins.size(), count));
}

void RecordBuffer::pass_to(RecordSink& sink) {
  if (empty()) return;
  sink.add({text.view().substr(0, ends.back()), ends, origins});
  erase_front(ends.size());
}

void RecordBuffer::erase_front(std::size_t count) {
  const auto bytes = static_cast<std::uint32_t>(view().start_of(count));
  text.erase_front(bytes);
  ends.erase(ends.begin(), ends.begin() + static_cast<std::ptrdiff_t>(count));
  for (std::uint32_t& end : ends) end -= bytes;
  origins.erase(origins.begin(),
                origins.begin() + static_cast<std::ptrdiff_t>(std::min(count, origins.size())));
}

Records slice_of(const Records& records, std::size_t first, std::size_t last,
                 std::vector<std::uint32_t>& ends) {
  const auto begin = static_cast<std::uint32_t>(records.start_of(first));
  ends.clear();
  for (const std::uint32_t end : records.ends.subspan(first, last - first))
    ends.push_back(end - begin);
  return {records.text.substr(begin, records.start_of(last) - begin), ends,
          records.origins.empty() ? records.origins : records.origins.subspan(first, last - first)};
}

std::uint64_t count_records(const Records& records) {
  if (records.origins.empty()) return records.size();
  std::uint64_t count = 0;
  for (const Origin& origin : records.origins) count += origin.records;
  return count;
}

}  // namespace sluice::pipeline
