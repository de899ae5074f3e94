// Runs the instructions of spellings.txt, on a GPU to record what they give, or under muster-check to
// compare.

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iostream>
#include <map>
#include <sstream>

#include "run.hpp"

namespace instructions {
namespace {

constexpr std::string_view usage = R"(usage: muster-check-instructions MODE ARGUMENT
  record BATCHES   print a recording of that many batches of cases
  compare FILE     name each spelling that differs from the recording in FILE
  dump BATCH       write a batch's inputs and then its results, as 64-bit words in the order of run.hpp
)";

// Approximations are recorded as values, of every so many cases of batch 0. That reaches every special value.
constexpr int sample_stride = 37;

// By a spelling's code: one digest of all its results, or the samples of an approximation.
using recording = std::map<std::string, std::vector<word>, std::less<>>;

word digest(word so_far, std::span<const word> values) {
  for (const word value : values) {
    so_far = (so_far + value + 1) * 0x9E3779B97F4A7C15;
    so_far ^= so_far >> 29;
  }
  return so_far;
}

recording run_batches(int batches) {
  recording results;
  for (int batch = 0; batch < batches; ++batch) {
    const batch_results ran = run_batch(make_inputs(batch));
    for (std::size_t index = 0; index < spellings().size(); ++index) {
      const spelling& each = spellings()[index];
      if (each.architecture > ran.architecture) continue;
      const auto values = std::span(ran.values).subspan(index * cases_per_batch, cases_per_batch);
      std::vector<word>& kept = results[std::string(each.code)];
      if (each.is_exact()) {
        kept = {digest(kept.empty() ? 0 : kept.front(), values)};
      } else if (batch == 0) {
        for (int sample = 0; sample < cases_per_batch; sample += sample_stride)
          kept.push_back(values[sample]);
      }
    }
  }
  return results;
}

void record(int batches) {
  std::cout << "Recorded on " << describe_device_and_tools() << '\n';
  std::cout << batches << " x " << cases_per_batch << " cases\n" << std::hex;
  for (const auto& [code, values] : run_batches(batches)) {
    std::cout << code << " =";
    for (const word value : values) std::cout << ' ' << value;
    std::cout << '\n';
  }
}

recording read_recording(std::istream& file) {
  recording expected;
  for (std::string code, line; std::getline(file, code, '=') && std::getline(file, line);) {
    code.pop_back();
    std::istringstream values(line);
    for (word value = 0; values >> std::hex >> value;) expected[code].push_back(value);
  }
  return expected;
}

// Infinities and NaNs must be the very same, and so must the signs of two zeros.
bool is_close(const spelling& approximation, word found, word expected) {
  const float_format format = format_of(approximation.type);
  const word mask = ~word{0} >> (64 - format.bits());
  for (int shift = 0; shift < 64; shift += format.bits()) {
    if ((((found ^ expected) >> shift) & mask) == 0) continue;
    const double ours = format.value_of(found >> shift);
    const double theirs = format.value_of(expected >> shift);
    const double allowed = approximation.absolute_error + approximation.relative_error * std::abs(theirs);
    if (!std::isfinite(theirs) || ours == theirs || !(std::abs(ours - theirs) <= allowed)) return false;
  }
  return true;
}

int compare(const std::string& path) {
  std::ifstream file(path);
  std::string origin;
  std::string rest;
  int batches = 0;
  if (!std::getline(std::getline(file, origin) >> batches, rest))
    throw std::runtime_error("can't read " + path);
  recording expected = read_recording(file);
  const recording found = run_batches(batches);

  int differing = 0;
  for (const spelling& each : spellings()) {
    const auto ran = found.find(each.code);
    if (ran == found.end()) continue;
    const auto agrees = [&](word ours, word theirs) {
      return each.is_exact() ? ours == theirs : is_close(each, ours, theirs);
    };
    const std::vector<word>& recorded = expected[ran->first];
    if (std::ranges::equal(ran->second, recorded, agrees)) continue;
    std::cout << (recorded.empty() ? "not recorded: " : "differs: ") << each.code << '\n';
    ++differing;
  }
  std::cout << differing << " of " << found.size() << " spellings differ. " << origin << '\n';
  return differing == 0 && !found.empty() ? 0 : 1;
}

void dump(int batch) {
  const auto write = [](const std::vector<word>& words) {
    std::cout.write(reinterpret_cast<const char*>(words.data()), words.size() * sizeof(word));
  };
  const std::vector<word> inputs = make_inputs(batch);
  write(inputs);
  write(run_batch(inputs).values);
}

int run(std::string_view mode, const std::string& argument) {
  if (mode == "compare") return compare(argument);
  if (mode == "record") {
    record(std::stoi(argument));
  } else if (mode == "dump") {
    dump(std::stoi(argument));
  } else {
    std::cerr << usage;
    return 2;
  }
  return 0;
}

}  // namespace
}  // namespace instructions

int main(int count, char** arguments) try {
  return count == 3 ? instructions::run(arguments[1], arguments[2]) : instructions::run("", "");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
