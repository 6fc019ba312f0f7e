#pragma once

#include <functional>
#include <ostream>

#include "parse/piece.h"
#include "parse/read_options.h"
#include "tests/support/files.h"
#include "tests/support/memory_bytes.h"

namespace sluice::test {

struct Rejected {
  std::uint64_t line;
  std::string cause;
  std::string raw;

  bool operator==(const Rejected&) const = default;
};

struct Reading {
  Lines records;
  std::vector<Rejected> rejects;
  std::uint64_t lines = 0;
  std::uint64_t blank_lines = 0;
  std::uint64_t title_lines = 0;
  parse::Notes notes{};
  Lines members{};

  bool operator==(const Reading&) const = default;
};

std::ostream& operator<<(std::ostream& out, const Reading& reading);

struct How {
  std::string name = "file.csv";
  parse::ReadOptions options{};
  parse::ReadLimits limits{};
  std::size_t chunk_bytes = 1 << 20;  // Of text, or of the JSON asked of a piece.
  std::size_t batch_bytes = 4 << 20;
  // If not 0, stored bytes arrive this many at a time, with the source starved in between.
  std::size_t arrival_bytes = 0;
  // Filled in, if given.
  parse::Description* description = nullptr;
  Requests* requests = nullptr;
};

// Reads a file as the pipeline does, on one thread. Throws FormatError.
Reading read_text(std::string_view stored, const How& how = {});

// The message of the FormatError that reading throws.
std::string refusal_of(std::string_view stored, const How& how = {});

// Runs `check` once with each instruction set that this machine and this build have.
void for_each_instruction_set(const std::function<void()>& check);

// Checks that vector reading at every chunk size from one byte up equals scalar reading in one
// piece.
void expect_same_at_every_chunk_size(std::string_view text, How how);

}  // namespace sluice::test
