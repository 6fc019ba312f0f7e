#include <charconv>

#include <boost/algorithm/string.hpp>

#include "engine/lookup/place.h"
#include "engine/request/plan.h"
#include "engine/request/request.h"
#include "engine/select/glob.h"
#include "engine/templating.h"
#include "parse/fields/member_splitter.h"
#include "parse/json_text.h"
#include "parse/jsonl/reader.h"
#include "parse/values/text.h"

namespace sluice::engine::lookup {
namespace {

namespace azure = io::azure;
namespace http = io::http;
using parse::templates::Place;
using parse::templates::Template;

constexpr std::string_view option = "--request";
constexpr auto npos = std::string_view::npos;
// Most replies are small. A read whose reply is not is sent again, once there is room for that.
constexpr std::size_t usual_reply_bytes = 64 << 10;

struct NoRoom {};

// The text itself, on one line, if it is one JSON value.
std::optional<std::string> as_json(std::string text) {
  std::ranges::replace_if(text, [](char byte) { return byte == '\r' || byte == '\n'; }, ' ');
  const parse::PaddedBuffer line(text);
  parse::Batch batch(line.size() + 1, 1);
  parse::jsonl::Reader(parse::Kernel::vector).read(line.view(), true, batch);
  if (batch.ends().empty()) return std::nullopt;
  return std::string(batch.text().substr(0, batch.text().size() - 1));
}

std::string as_json(const http::Response& reply) {
  std::string headers;
  for (const auto& [name, value] : reply.headers) {
    headers += parse::fields::member_prefix(boost::algorithm::to_lower_copy(name));
    parse::append_json_string(headers, io::redact(value));
  }
  std::optional<std::string> body;
  if (reply.body.empty()) {
    body = "null";
  } else if (boost::algorithm::istarts_with(reply.header("Content-Type"), "application/json")) {
    body = as_json(reply.body);
  }
  if (!body && parse::is_utf8(reply.body)) body = parse::json_string(reply.body);
  return fmt::format(R"({{"status":{},"headers":{{{}}},"{}":{}}})", reply.status,
                     headers.erase(0, 1), body ? "body" : "body_base64",
                     body ? *body : '"' + http::base64_encode(reply.body) + '"');
}

class Calls final : public Resolver {
 public:
  explicit Calls(Context& context) : context_(context) {
    Options call = context.options;
    const std::string_view text = parse::values::without_spaces(call.lookup.request);
    const std::size_t space = text.find(' ');
    io::refuse_if(space == npos,
                  "--request takes a method and a URL, as in 'HEAD az://sales/{{id}}'");
    call.request.method = text.substr(0, space);
    const std::string url(parse::values::without_spaces(text.substr(space)));
    const std::size_t mark = std::min(find_outside_tags(url, '?'), url.size());
    call.source = take_path(url.substr(0, mark));
    call.source += take_query(std::string_view(url).substr(std::min(mark + 1, url.size())), call);
    take_values(call.request);

    RequestPlan plan = plan_request(call, context.environment);
    model_ = std::move(plan.request);
    if (target_ && !model_.path.ends_with('/')) model_.path += '/';
    // The URL's own parameters have gone in front of those that were given apart.
    for (Value& value : values_) {
      if (value.part == &azure::StorageRequest::query)
        value.index += model_.query.size() - call.request.query.size();
    }
    session_.emplace(context.loop, std::move(plan.account), access_for_queries(context),
                     context.environment);
  }

  void ask(const parse::templates::Scope& scope, Question& question) const override {
    if (target_) target_->render(scope, question);
    question.values.assign(values_.size(), {});
    for (std::size_t index = 0; index < values_.size(); ++index) {
      const Value& value = values_[index];
      std::string& text = question.values[index];
      value.text.render(scope, text);
      if (value.part == &azure::StorageRequest::headers) text = parse::values::without_spaces(text);
      if (value.part == nullptr || !text.empty()) continue;
      // An empty prefix or condition would be none at all.
      throw io::StoreError(io::Failure::this_path,
                           fmt::format("the record leaves {} of the call empty; give it a value",
                                       (model_.*value.part)[value.index].first));
    }
  }

  io::Async<std::string> answer(const Question& question, Room::Ticket& ticket) override {
    const azure::StorageRequest request = request_for(question);
    const std::size_t most = context_.max_result_bytes();
    // A POST, such as a query, may have a long reply and is not sent twice.
    for (std::size_t allowed = request.method == "POST" ? most : usual_reply_bytes;;) {
      const Room::Hold room =
          co_await context_.room.reserve(ticket, 0, 2 * allowed, Room::Purpose::to_begin);
      http::Response reply;
      const ReplyHooks hooks{[&](const http::Response& head) { reply = head; },
                             [&](std::string_view bytes) {
                               if (reply.body.size() + bytes.size() > allowed) throw NoRoom();
                               reply.body += bytes;
                             },
                             allowed};
      try {
        co_await perform_request(*session_, request, hooks);
        context_.bytes_read += reply.body.size();
        co_return as_json(reply);
      } catch (const NoRoom&) {
        const std::string_view text = reply.header("Content-Length");
        std::size_t length = 0;
        std::from_chars(text.data(), text.data() + text.size(), length);
        if (allowed == most || length > most || !is_read(request))
          throw context_.result_too_large();
        allowed = length > allowed ? length : std::min(8 * allowed, most);
      } catch (const io::StoreError& error) {
        if (error.failure() == io::Failure::whole_run) throw;
        throw io::StoreError(error.failure(), fmt::format("{} az://{}: {}", request.method,
                                                          request.path, error.what()));
      }
    }
  }

  bool changes_things() const override { return !is_read(model_); }
  void cancel() override { session_->client().cancel(); }

 private:
  // What a record has a say in, apart from the path. It is only ever the value of a parameter or a
  // header, or the body, and so cannot become a name.
  struct Value {
    http::Pairs azure::StorageRequest::* part;  // Null for the body.
    std::size_t index;
    Template text;
  };

  static bool varies(const Template& text) {
    const parse::templates::Uses uses = text.uses();
    return uses.record || uses.file || uses.position;
  }

  Template compiled(const std::string& text, Place place) const {
    return compile(option, text, place, context_.options);
  }

  std::string take_path(const std::string& text) {
    if (!varies(compiled(text, Place::path)))
      return render(option, text, Place::path, context_.options, context_.run);
    io::refuse_if(find_outside_tags(text, '*') != npos, "--request calls one path, not a wildcard");
    return target_.emplace(option, text, context_.options, context_.run).location();
  }

  // Returns what is the same for every record, as it is written.
  std::string take_query(std::string_view query, Options& call) const {
    std::string fixed;
    while (!query.empty()) {
      const std::string parameter(query.substr(0, find_outside_tags(query, '&')));
      query.remove_prefix(std::min(parameter.size() + 1, query.size()));
      if (!varies(compiled(parameter, Place::url))) {
        fixed += fixed.empty() ? '?' : '&';
        fixed += render(option, parameter, Place::url, context_.options, context_.run);
        continue;
      }
      const std::size_t equals = parameter.find('=');
      io::refuse_if(equals > parameter.find("{{") || find_outside_tags(parameter, '%') != npos,
                    "--request: a record gives only the value of a parameter, as in "
                    "prefix={{id}}, and Sluice encodes all of that value");
      call.request.query.emplace_back(parameter.substr(0, equals), parameter.substr(equals + 1));
    }
    return fixed;
  }

  void take_values(RequestSettings& settings) {
    const auto take = [&](http::Pairs& pairs, http::Pairs azure::StorageRequest::* part,
                          Place place) {
      for (std::size_t index = 0; index < pairs.size(); ++index) {
        auto& [name, text] = pairs[index];
        const Template value = compiled(text, place);
        if (!varies(value)) {
          text = render(option, text, place, context_.options, context_.run);
          continue;
        }
        io::refuse_if(boost::algorithm::iends_with(name, "-source"),
                      fmt::format("{} names another path, so a record cannot have a say in it; "
                                  "copy files with --files",
                                  name));
        values_.push_back({part, index, value});
        text.clear();
      }
    };
    take(settings.query, &azure::StorageRequest::query, Place::text);
    take(settings.headers, &azure::StorageRequest::headers, Place::header);
    if (settings.data) values_.push_back({nullptr, 0, compiled(*settings.data, Place::text)});
  }

  azure::StorageRequest request_for(const Question& question) const {
    azure::StorageRequest request = model_;
    request.path += unescape_glob(question.glob);
    for (std::size_t index = 0; index < values_.size(); ++index) {
      const Value& value = values_[index];
      if (value.part == nullptr) {
        request.body = io::Content(question.values[index]);
      } else {
        (request.*value.part)[value.index].second = question.values[index];
      }
    }
    return request;
  }

  Context& context_;
  std::optional<TargetTemplate> target_;
  std::vector<Value> values_;
  azure::StorageRequest model_;
  std::optional<azure::Session> session_;
};

}  // namespace

std::unique_ptr<Resolver> resolve_calls(Context& context) {
  return std::make_unique<Calls>(context);
}

}  // namespace sluice::engine::lookup
