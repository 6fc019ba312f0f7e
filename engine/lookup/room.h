#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <utility>

#include "io/async.h"

namespace sluice::engine::lookup {

// The memory of the lookups that are under way, and of results that wait to be written. How much a
// lookup takes is known only as it runs, so each stops where it is once the room is full. The one
// that the output is waiting for never stops, which is why they cannot deadlock.
class Room {
 public:
  // A lookup's place in the input, and which of its files is the first that is still unread.
  struct Ticket {
    std::uint64_t number = 0;
    std::atomic<std::size_t> first_file = 0;
  };

  // Bytes that count until it is destroyed.
  class Hold {
   public:
    explicit Hold(Room& room) : room_(&room) {}
    Hold(Hold&& other) noexcept : room_(other.room_), bytes_(std::exchange(other.bytes_, 0)) {}
    ~Hold() { set(0); }

    void set(std::size_t bytes);
    // The one call that a worker may make.
    void raise_to(std::size_t bytes);

   private:
    Room* room_;
    std::size_t bytes_ = 0;
  };

  // With the quarters of the room that each may fill, so that what has begun can usually finish.
  enum class Purpose { to_begin = 2, to_go_on = 3, to_grow = 4 };

  Room(io::EventLoop& loop, std::size_t bytes) : loop_(loop), capacity_(bytes) {}

  // Throws Cancelled.
  io::Async<Hold> reserve(const Ticket& ticket, std::size_t file, std::size_t bytes,
                          Purpose purpose);

  // For a worker. After a no, `on_room` is called when it is worth asking again.
  bool lets_grow(const Ticket& ticket, std::size_t file);
  std::function<void()> on_room = [] {};

  // Names the record that the output is waiting for.
  void move_on_to(std::uint64_t number);
  // After a ticket's first file has changed.
  void serve();

  void close();

 private:
  struct Waiter {
    const Ticket& ticket;
    std::size_t bytes;
    Purpose purpose;
    Hold& hold;
    io::Signal signal;
  };

  bool is_awaited(const Ticket& ticket, std::size_t file) const {
    return ticket.number == awaited_ && file == ticket.first_file;
  }
  // Later lookups cannot finish before the awaited one, so its other files get half as much again.
  bool fits(const Ticket& ticket, std::size_t bytes, Purpose purpose) const {
    const std::size_t quarters = ticket.number == awaited_ ? 6 : static_cast<std::size_t>(purpose);
    return held_ + bytes <= capacity_ / 4 * quarters;
  }

  io::EventLoop& loop_;
  std::size_t capacity_;
  std::atomic<std::size_t> held_ = 0;
  std::atomic<std::uint64_t> awaited_ = 0;
  std::atomic<bool> has_said_no_ = false;
  std::map<std::pair<std::uint64_t, std::size_t>, Waiter*> waiters_;  // By ticket and file.
  bool is_closed_ = false;
};

}  // namespace sluice::engine::lookup
