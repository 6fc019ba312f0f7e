#include "engine/lookup/room.h"

#include "io/error.h"

namespace sluice::engine::lookup {

void Room::Hold::set(std::size_t bytes) {
  if (bytes >= bytes_) return raise_to(bytes);
  room_->held_ -= std::exchange(bytes_, bytes) - bytes;
  room_->serve();
}

void Room::Hold::raise_to(std::size_t bytes) {
  if (bytes > bytes_) room_->held_ += bytes - std::exchange(bytes_, bytes);
}

io::Async<Room::Hold> Room::reserve(const Ticket& ticket, std::size_t file, std::size_t bytes,
                                    Purpose purpose) {
  if (is_closed_) throw io::Cancelled();
  Hold hold(*this);
  const std::pair place(ticket.number, file);
  const bool is_next = waiters_.empty() || place < waiters_.begin()->first;
  if (is_awaited(ticket, file) || (is_next && fits(ticket, bytes, purpose))) {
    hold.raise_to(bytes);
    co_return hold;
  }
  Waiter waiter{ticket, bytes, purpose, hold, io::Signal(loop_)};
  waiters_.emplace(place, &waiter);
  co_await waiter.signal.wait();
  if (is_closed_) throw io::Cancelled();
  co_return hold;
}

bool Room::lets_grow(const Ticket& ticket, std::size_t file) {
  const auto may_grow = [&] {
    return fits(ticket, 0, Purpose::to_grow) || is_awaited(ticket, file);
  };
  if (may_grow()) return true;
  // Asked again, in case the event loop has made room without seeing the flag.
  has_said_no_ = true;
  return may_grow();
}

void Room::move_on_to(std::uint64_t number) {
  awaited_ = number;
  serve();
}

void Room::serve() {
  while (!waiters_.empty()) {
    const auto [place, waiter] = *waiters_.begin();
    if (!is_awaited(waiter->ticket, place.second) &&
        !fits(waiter->ticket, waiter->bytes, waiter->purpose))
      break;
    waiters_.erase(waiters_.begin());
    waiter->hold.raise_to(waiter->bytes);
    waiter->signal.notify();
  }
  if (has_said_no_ && has_said_no_.exchange(false)) on_room();
}

void Room::close() {
  is_closed_ = true;
  for (const auto& [place, waiter] : std::exchange(waiters_, {})) waiter->signal.notify();
}

}  // namespace sluice::engine::lookup
