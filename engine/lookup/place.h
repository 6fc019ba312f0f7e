#pragma once

#include "engine/lookup/listings.h"
#include "engine/lookup/resolver.h"
#include "engine/lookup/target.h"
#include "engine/select/source.h"

namespace sluice::engine::lookup {

// A kind of lookup whose template names files, in one store that stays open.
class PathResolver : public Resolver {
 public:
  void ask(const parse::templates::Scope& scope, Question& question) const override {
    target_.render(scope, question);
  }
  void cancel() override { store().cancel(); }

 protected:
  // Many small calls that move no file give nothing to adapt the connections to.
  enum class Traffic { transfers, queries };

  // What a directory or a wildcard holds, in the order of the paths.
  struct Matches {
    std::vector<io::FileEntry> entries;  // A directory's path ends in a slash.
    std::size_t base_size;               // Of the directory that is free of wildcards.
    Room::Hold hold;
  };
  enum class Wanted { data_files, all_files, files_and_directories };

  PathResolver(Context& run_context, std::string_view option, const std::string& text,
               Traffic traffic);

  io::Store& store() const { return *fixed_.store; }
  const std::string& root() const { return fixed_.path; }

  // The path in the store, unless the question has a wildcard. Throws StoreError.
  std::optional<std::string> plain_path(const Question& question) const;

  // Throws StoreError, with Failure::missing if nothing is there.
  io::Async<Matches> find(const Question& question, const Room::Ticket& ticket, Wanted wanted);

  // The same store once more, with its connections.
  OpenSource share(std::string directory) const;
  void leave_out(std::string identity) { own_place_ = std::move(identity); }

  io::StoreError nothing_at(const Question& question) const;
  // Throws the error again, as a StoreError that names the file.
  [[noreturn]] void blame(std::string_view path, const std::exception_ptr& error);

  Context& context;

 private:
  class Gatherer;

  void refuse_link_outside(const std::string& path) const;

  TargetTemplate target_;
  io::Source fixed_;
  Options selecting_;
  SharedListings listings_;
  std::string own_place_;
};

// All the connections from the start, as a listing has them.
io::Access access_for_queries(const Context& context);

}  // namespace sluice::engine::lookup
