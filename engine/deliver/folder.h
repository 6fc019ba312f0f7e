#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace sluice::engine {

// Wide enough that name order is number order. `extension` is such as ".csv.gz".
std::string part_name(std::uint64_t number, std::string_view extension);

// 0 unless the last name in `path` is exactly that of a part, in any of the formats.
std::uint64_t part_number(std::string_view path);

// Whether a directory of this name may hold parts: it is a partition, such as city=Oslo.
bool is_partition_name(std::string_view name);

// Where committed parts come into view: a local folder, or one in a lake. Its calls wait, and are
// made by one thread at a time.
class Folder {
 public:
  struct Move {
    std::filesystem::path staged;
    std::string name;  // Below the folder, with any partitions: city=Oslo/part-00000001.csv
  };

  virtual ~Folder() = default;

  // For messages. It holds no secret.
  virtual std::string name() const = 0;

  // Ties the folder to the journal in this state directory, and throws UsageError if it belongs to
  // another. With `takes_over` it is tied anew, if another journal had it. Comes before all the
  // calls below. Returns whether any parts there are known to be Sluice's even without their
  // journal.
  virtual bool claim(const std::filesystem::path& /*state*/, bool /*takes_over*/) { return false; }

  // Of the parts in view, partitions included; 0 if there are none.
  virtual std::uint64_t highest_part() = 0;

  // Each part appears whole. On return all are durable, and their staged files are gone. After a
  // crash it is called again with those that are still staged, which may be in view already.
  virtual void publish(std::span<const Move> moves) = 0;

  virtual void remove_parts() = 0;
};

std::unique_ptr<Folder> open_local_folder(std::filesystem::path path);

}  // namespace sluice::engine
