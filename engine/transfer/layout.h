#pragma once

#include <unordered_map>

#include "engine/select/selection.h"
#include "io/writer.h"

namespace sluice::engine {

// Where each selected file goes in a target. No name leads outside the target or into the source,
// and no two sources get the same.
class Layout {
 public:
  enum class Start { relative_path, whole_path, file_name };

  struct Scheme {
    std::string_view what;  // For messages: "destination" or "backup".
    Start start = Start::relative_path;
    // A whole name, or if it ends in a slash a directory to put the start in.
    std::string_view option{};
    std::string name_template{};
    bool may_collide = false;
  };

  // Has the selection leave the target out. Throws UsageError if that would leave nothing.
  Layout(Selection& selection, const io::Target& target, Scheme scheme, const Options& options,
         const parse::templates::RunFacts& run);

  // Below the target's directory, and not yet checked. Throws StoreError.
  std::string name_for(const io::FileEntry& file) const;

  // The whole path for such a name, which from now on is `owner`'s. Throws StoreError.
  std::string claim(const std::string& name, std::string_view owner);

  // Forgets the names that were claimed.
  void renew(const parse::templates::RunFacts& run) {
    run_ = run;
    owners_ = {};
  }

  // Makes the target's directory, without its slash, the name of the one file.
  void name_the_file_itself();
  // The identity of the directory that all the files go below.
  const std::string& place() const { return place_; }
  const std::string& directory() const { return directory_; }

 private:
  void check(std::string_view name) const;

  const Selection& selection_;
  const io::Store& store_;
  std::string directory_;
  std::string own_name_;
  Scheme scheme_;
  std::optional<parse::templates::Template> template_;
  parse::templates::RunFacts run_;
  std::string place_;
  std::string source_tree_;  // As an identity. Empty if the target is left out of it.
  std::unordered_map<std::uint64_t, std::uint64_t> owners_;
};

}  // namespace sluice::engine
