#pragma once

#include <map>

#include "io/azure/container.h"
#include "io/writer.h"

namespace sluice::io::azure {

// Of the reply to a HEAD.
bool shows_stamp(const http::Response& response, const Stamp& stamp);
bool says_it_exists(const http::Response& response);

// Within an account, creating the directory that is missing. Returns the rename's reply.
Async<http::Response> rename_path(Container& from, std::string old_path, Container& to,
                                  std::string new_path, http::Pairs conditions);

// Uncommitted blocks where the Blob API answers, and otherwise a DFS file under another name.
class LakeAssembly final : public Assembly {
 public:
  // `service_checks` is cleared once the service turns out not to know CRC-64.
  LakeAssembly(EventLoop& loop, Container& container, Placement placement, bool& service_checks)
      : container_(container),
        placement_(std::move(placement)),
        service_checks_(service_checks),
        creating_(loop, 1) {}

  Async<> put(std::uint64_t offset, Content content) override;
  Async<bool> commit(std::uint64_t size, Content tail) override;

  // Requests for one block and for the whole blob, still without their bytes.
  StorageRequest block_request(std::uint64_t offset);
  StorageRequest blob_request() const;

 private:
  StorageRequest final_blob_request() const;
  http::Pairs conditions() const;
  Async<http::Response> put_block_list();
  Async<> create_scratch_file();
  Async<http::Response> flush_and_rename(std::uint64_t size);
  Async<bool> is_committed(http::Response response);
  Async<http::Response> send_checked(StorageRequest request);
  void require(const http::Response& response) const;

  Container& container_;
  Placement placement_;
  bool& service_checks_;
  std::string id_prefix_;
  std::map<std::uint64_t, std::string> block_ids_;  // By offset.
  Semaphore creating_;
  bool has_scratch_file_ = false;
};

}  // namespace sluice::io::azure
