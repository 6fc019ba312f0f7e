#pragma once

#include <vector>

#include "io/background.h"
#include "io/local/file.h"

namespace sluice::io::local {

// Syncs the files that wait at one time together, so that the disk commits once for all of them.
class SyncGroup {
 public:
  SyncGroup(EventLoop& loop, Background& background) : loop_(loop), background_(background) {}

  // `then` runs on the syncing thread, once the file is durable.
  Async<> sync(const File& file, std::function<void()> then);

  // Also its name, and those of all the directories above it.
  Async<> sync_with_names(const File& file);

 private:
  struct Waiter {
    const File& file;
    bool needs_names;
    std::function<void()> then;
    Signal done;
    std::exception_ptr error = nullptr;
  };

  Async<> wait_in_line(const File& file, bool needs_names, std::function<void()> then);
  Async<> serve();
  static void sync_all(const std::vector<Waiter*>& group);

  EventLoop& loop_;
  Background& background_;
  std::vector<Waiter*> waiting_;
  bool is_serving_ = false;
};

}  // namespace sluice::io::local
