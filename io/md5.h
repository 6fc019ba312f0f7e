#pragma once

#include <memory>
#include <string>

#include "io/content.h"

struct evp_md_ctx_st;

namespace sluice::io {

class Md5 {
 public:
  Md5();

  void add(Content content);

  // Ends the sum. Throws StoreError unless it is `stored`, which is in Base64.
  void require(const std::string& stored);

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

}  // namespace sluice::io
