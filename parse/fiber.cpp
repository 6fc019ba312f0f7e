#include "parse/fiber.h"

#include <exception>
#include <mutex>
#include <stdexcept>
#include <utility>
#include <vector>

// The bare switch, because Boost's own fibers switch where the sanitizers cannot be told of it.
#include <boost/context/detail/fcontext.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif
#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#endif

namespace sluice::parse {
namespace {

namespace context = boost::context;

// Stacks are reused, since mapping one costs as much as reading a small file.
class StackPool {
 public:
  context::stack_context take() {
    const std::lock_guard lock(mutex_);
    if (free_.empty()) return allocator_.allocate();
    const context::stack_context stack = free_.back();
    free_.pop_back();
    return stack;
  }

  void give_back(context::stack_context stack) {
    const std::lock_guard lock(mutex_);
    if (free_.size() < max_free) {
      free_.push_back(stack);
    } else {
      allocator_.deallocate(stack);
    }
  }

 private:
  static constexpr std::size_t max_free = 64;

  std::mutex mutex_;
  // Only the pages that are touched take memory.
  context::protected_fixedsize_stack allocator_{2 << 20};
  std::vector<context::stack_context> free_;
};

StackPool& stacks() {
  static StackPool pool;
  return pool;
}

// One end of a switch: where to go on, and what the sanitizers know that stack by.
struct Side {
  context::detail::fcontext_t context = nullptr;
  const void* bottom = nullptr;
  std::size_t size = 0;
  void* tsan_fiber = nullptr;
};

// Leaves for `other`, and returns when that switches back.
void switch_to(Side& other, void* argument, [[maybe_unused]] bool for_good = false) {
#ifdef __SANITIZE_ADDRESS__
  void* fake_stack = nullptr;
  __sanitizer_start_switch_fiber(for_good ? nullptr : &fake_stack, other.bottom, other.size);
#endif
#ifdef __SANITIZE_THREAD__
  __tsan_switch_to_fiber(other.tsan_fiber, 0);
#endif
  other.context = context::detail::jump_fcontext(other.context, argument).fctx;
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_finish_switch_fiber(fake_stack, &other.bottom, &other.size);
#endif
}

}  // namespace

struct Fiber::State {
  static thread_local State* innermost;

  static void enter(context::detail::transfer_t from) {
    State& state = *static_cast<State*>(from.data);
    state.outside.context = from.fctx;
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_finish_switch_fiber(nullptr, &state.outside.bottom, &state.outside.size);
#endif
    try {
      state.body();
    } catch (...) {
      state.error = std::current_exception();
    }
    state.has_returned = true;
    switch_to(state.outside, nullptr, true);
  }

  void run() {
    if (inside.context == nullptr) prepare();
#ifdef __SANITIZE_THREAD__
    outside.tsan_fiber = __tsan_get_current_fiber();
#endif
    State* const outer = std::exchange(innermost, this);
    switch_to(inside, this);
    innermost = outer;
    if (has_returned) release();
  }

  void prepare() {
    stack = stacks().take();
    inside = {context::detail::make_fcontext(stack.sp, stack.size, &enter),
              static_cast<char*>(stack.sp) - stack.size, stack.size};
#ifdef __SANITIZE_THREAD__
    inside.tsan_fiber = __tsan_create_fiber(0);
#endif
  }

  void release() const {
#ifdef __SANITIZE_ADDRESS__
    // The frames that switched away for good were never popped.
    constexpr std::size_t frames_bytes = 16 << 10;
    __asan_unpoison_memory_region(static_cast<char*>(stack.sp) - frames_bytes, frames_bytes);
#endif
#ifdef __SANITIZE_THREAD__
    __tsan_destroy_fiber(inside.tsan_fiber);
#endif
    stacks().give_back(stack);
  }

  std::function<void()> body;
  context::stack_context stack{};
  Side inside{};
  Side outside{};
  std::exception_ptr error{};
  bool has_returned = false;
  bool is_abandoned = false;
};

thread_local Fiber::State* Fiber::State::innermost = nullptr;

Fiber::Fiber(std::function<void()> body) : state_(new State{std::move(body)}) {}

Fiber::~Fiber() {
  state_->is_abandoned = true;
  while (state_->inside.context != nullptr && !state_->has_returned) state_->run();
}

bool Fiber::resume() {
  if (!state_->has_returned) state_->run();
  if (state_->error) std::rethrow_exception(state_->error);
  return state_->has_returned;
}

// Not inlined, so that no caller keeps the address of a thread-local across the switch.
[[gnu::noinline]] void Fiber::suspend() {
  State* const state = State::innermost;
  if (state == nullptr) throw std::logic_error("a read had to wait outside a fiber");
  if (!state->is_abandoned) switch_to(state->outside, nullptr);
  if (state->is_abandoned) throw Abandoned();
}

}  // namespace sluice::parse
