#include "engine/transfer/layout.h"

#include <algorithm>

#include <fmt/core.h>

#include "engine/fingerprint.h"
#include "engine/templating.h"
#include "parse/json_text.h"

namespace sluice::engine {
namespace {

using parse::templates::Place;

[[noreturn]] void refuse(const std::string& message) {
  throw io::StoreError(io::Failure::this_path, message);
}

// The directories at the start of a template that are the same for every file, in every run.
std::string fixed_directory(const Layout::Scheme& scheme, const Options& options,
                            const parse::templates::RunFacts& run) {
  const std::string& text = scheme.name_template;
  parse::templates::RunFacts later = run;
  later.started.seconds += 400 * 86'400 + 3661;
  std::string fixed;
  for (std::size_t slash = text.find('/'); slash != std::string::npos;
       slash = text.find('/', slash + 1)) {
    try {
      const std::string start = text.substr(0, slash + 1);
      std::string now = render(scheme.option, start, Place::path, options, run);
      if (now == render(scheme.option, start, Place::path, options, later)) fixed = std::move(now);
    } catch (const io::UsageError&) {  // NOLINT(bugprone-empty-catch)
      // This start refers to the file, or ends inside a tag.
    }
  }
  return fixed.erase(0, fixed.find_first_not_of('/'));
}

}  // namespace

Layout::Layout(Selection& selection, const io::Target& target, Scheme scheme,
               const Options& options, const parse::templates::RunFacts& run)
    : selection_(selection),
      store_(*target.store),
      directory_(target.directory),
      scheme_(std::move(scheme)),
      run_(run),
      source_tree_(selection.store().identity(selection.root())) {
  if (!scheme_.name_template.empty())
    template_ =
        compile(scheme_.option, scheme_.name_template, Place::path, options, {.file = true});
  if (!source_tree_.ends_with('/')) source_tree_ += '/';

  std::string top = directory_ + fixed_directory(scheme_, options, run);
  if (scheme_.start == Start::whole_path && !template_) top += selection.root();
  if (!top.empty() && !top.ends_with('/')) top += '/';
  place_ = store_.identity(top);
  if (place_ == source_tree_) {
    throw io::UsageError(
        fmt::format("the {} {} is the source itself; choose another place, which may be below it",
                    scheme_.what, store_.display_name(top)));
  }
  if (place_.starts_with(source_tree_)) {
    selection.leave_out(place_);
    source_tree_.clear();
  }
}

void Layout::name_the_file_itself() {
  directory_.pop_back();
  own_name_ = directory_.substr(directory_.rfind('/') + 1);
  directory_.resize(directory_.size() - own_name_.size());
}

std::string Layout::name_for(const io::FileEntry& file) const {
  if (!own_name_.empty()) return own_name_;
  std::string name;
  if (template_) {
    parse::templates::FileFacts facts{
        selection_.store().display_name(file.path), file.path, {}, file.etag, file.size, {}};
    if (file.modified) facts.modified = {*file.modified};
    try {
      template_->render({&run_, &facts}, name);
    } catch (const parse::templates::TemplateError& error) {
      refuse(fmt::format("{}: {}", scheme_.option, error.what()));
    }
    name.erase(0, name.find_first_not_of('/'));
    if (!name.empty() && !name.ends_with('/')) return name;
  }
  if (scheme_.start == Start::file_name) return name + file.path.substr(file.path.rfind('/') + 1);
  if (scheme_.start == Start::whole_path && !template_) return file.path;
  return name.append(selection_.relative(file.path));
}

std::string Layout::claim(const std::string& name, std::string_view owner) {
  check(name);
  std::string path = directory_ + name;
  if (!source_tree_.empty() && (store_.identity(path) + '/').starts_with(source_tree_)) {
    refuse(fmt::format("its {} {} would lie in the source; choose another place", scheme_.what,
                       store_.display_name(path)));
  }
  if (!scheme_.may_collide && !template_) return path;
  const std::uint64_t mark = fingerprint({owner}).low;
  if (owners_.emplace(fingerprint({path}).low, mark).first->second != mark) {
    refuse(fmt::format(
        "another file has the {} {} too; give each its own: end {} with a slash, or make it "
        "'{{{{replace file.path \"/\" \"_\"}}}}'",
        scheme_.what, store_.display_name(path), scheme_.option));
  }
  return path;
}

void Layout::check(std::string_view name) const {
  const auto refuse_name = [&](std::string_view fault) {
    refuse(fmt::format("the name {} {}; rename it, or choose another with {}",
                       parse::json_string(name), fault, scheme_.option));
  };
  for (std::size_t start = 0; start <= name.size();) {
    const std::string_view part = name.substr(start, name.find('/', start) - start);
    if (part.empty() || part == "." || part == ".." || part.find('\0') != std::string_view::npos)
      refuse_name(fmt::format("could lead outside the {}", scheme_.what));
    if (part.starts_with(".sluice-")) refuse_name("is of the kind that unfinished copies have");
    start += part.size() + 1;
  }
  if (!store_.is_lake()) return;
  if (name.find('\\') != std::string_view::npos)
    refuse_name("has a backslash, which a lake takes for a slash");
  if (!parse::is_utf8(name)) refuse_name("is not UTF-8, as a lake's names must be");
  if (io::azure::path_characters(directory_ + std::string(name)) > io::azure::max_path_characters)
    refuse_name("makes a path of more than the 1,024 characters that a lake allows");
}

}  // namespace sluice::engine
