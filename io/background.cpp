#include "io/background.h"

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>

namespace sluice::io {

struct Background::Threads {
  boost::asio::thread_pool pool;
};

Background::Background(EventLoop& loop, std::size_t threads)
    : loop_(loop), threads_(new Threads{boost::asio::thread_pool(threads)}) {}

Background::~Background() = default;

Async<> Background::run(std::function<void()> work) {
  Signal done(loop_);
  std::exception_ptr error;
  boost::asio::post(threads_->pool, [&] {
    try {
      work();
    } catch (...) {
      error = std::current_exception();
    }
    boost::asio::post(loop_, [&done] { done.notify(); });
  });
  co_await done.wait();
  if (error) std::rethrow_exception(error);
}

}  // namespace sluice::io
