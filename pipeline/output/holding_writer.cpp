#include "pipeline/output/holding_writer.h"

#include <stdexcept>
#include <utility>

#include "pipeline/record_buffer.h"

namespace sluice::pipeline {
namespace {

class HoldingWriter final : public PartWriter {
 public:
  HoldingWriter(std::unique_ptr<PartWriter> inner, std::size_t max_bytes)
      : inner_(std::move(inner)), max_bytes_(max_bytes) {}

  void add(const Records& records) override {
    check();
    // The start of a long line has no ends, and is never held.
    const bool can_hold = records.size() > 0 || records.text.empty();
    const auto fits = [&] { return held_.text.size() + records.text.size() <= max_bytes_; };
    if (is_holding_ && !fits()) release(count_settled());
    if (is_holding_ && (!fits() || !can_hold)) release_all();
    if (is_holding_) {
      held_.append({records.text, records.ends});
    } else {
      inner_->add(records);
    }
  }

  Undo mark() override {
    std::erase_if(marks_, [](const auto& mark) { return mark.expired(); });
    is_holding_ = true;
    auto mark = std::make_shared<Mark>(held_.ends.size());
    marks_.push_back(mark);
    return [this, mark] {
      held_.truncate(mark->real ? 0 : mark->held);
      if (mark->real) mark->real();
      // Later marks are void, and must not become real ones.
      while (!marks_.empty() && marks_.back().lock() != mark) marks_.pop_back();
    };
  }

  void settle() override {
    if (!std::exchange(has_surveyed_, true) && !held_.empty()) inner_->survey(held_.view());
    inner_->settle();
  }

  std::vector<Part> seal() override {
    check();
    release(held_.ends.size());
    held_ = {};
    return inner_->seal();
  }

  std::uint64_t bytes_written() const override { return inner_->bytes_written(); }
  std::size_t retained_bytes() const override {
    return held_.retained_bytes() + inner_->retained_bytes();
  }

 private:
  struct Mark {
    std::size_t held;  // The records before it, until it is real.
    Undo real{};
  };

  std::size_t count_settled() const {
    for (const auto& known : marks_) {
      if (const auto mark = known.lock(); mark && !mark->real) return mark->held;
    }
    return held_.ends.size();
  }

  // For work on the records of other files. The file in hand could not undo a fault among those,
  // so nothing of this writer may be committed after one.
  template <class Action>
  void for_others(Action action) {
    try {
      action();
    } catch (const std::exception& error) {
      fault_ = error.what();
      check();
    }
  }

  // Passes on the first records.
  void release(std::size_t count) {
    if (count == 0) return;
    for_others([&] { inner_->add(slice_of(held_.view(), 0, count, ends_)); });
    has_surveyed_ = true;
    held_.erase_front(count);
    for (const auto& known : marks_) {
      if (const auto mark = known.lock(); mark && !mark->real) mark->held -= count;
    }
  }

  void release_all() {
    for (const auto& known : marks_) {
      if (const auto mark = known.lock(); mark && !mark->real) {
        release(mark->held);
        for_others([&] { mark->real = inner_->mark(); });
      }
    }
    is_holding_ = false;
    const RecordBuffer own = std::exchange(held_, {});
    if (!own.empty()) inner_->add(own.view());
  }

  void check() const {
    if (!fault_.empty()) throw std::runtime_error(fault_);
  }

  std::unique_ptr<PartWriter> inner_;
  std::size_t max_bytes_;
  RecordBuffer held_;
  std::vector<std::uint32_t> ends_;
  std::vector<std::weak_ptr<Mark>> marks_;  // Oldest first.
  bool is_holding_ = true;
  bool has_surveyed_ = false;
  std::string fault_;
};

}  // namespace

std::unique_ptr<PartWriter> make_holding_writer(std::unique_ptr<PartWriter> inner,
                                                std::size_t max_bytes) {
  return std::make_unique<HoldingWriter>(std::move(inner), max_bytes);
}

}  // namespace sluice::pipeline
