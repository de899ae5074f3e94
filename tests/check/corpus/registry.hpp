#pragma once

// A program of the corpus is a set of named cases, and `PROGRAM CASE fault|correct` runs one of them.

namespace corpus {

// Runs a case, and says whether its result is right.
using body = bool (*)();

// `faulty` is null for a program that has no fault.
bool add_case(const char* name, body faulty, body correct);

}  // namespace corpus

// Starts the host's side of a fault and its correct twin. The body that follows sees a constant `Fault`.
#define FAULT(name)                                                                       \
  template <bool Fault>                                                                   \
  bool run_##name();                                                                      \
  const bool added_##name = corpus::add_case(#name, run_##name<true>, run_##name<false>); \
  template <bool Fault>                                                                   \
  bool run_##name()

// Starts the host's side of a correct program.
#define CORRECT(name)                                                     \
  bool run_##name();                                                      \
  const bool added_##name = corpus::add_case(#name, nullptr, run_##name); \
  bool run_##name()
