#include "check/command/nvcc_arguments.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <filesystem>
#include <system_error>

#include "errors.hpp"

namespace muster::check {
namespace {

using cli::usage_error;

// Each list is of words with a space on either side.
constexpr std::string_view target_flags = " -arch --gpu-architecture -gencode --generate-code ";
constexpr std::string_view replaced_flags_with_value =
    " -code --gpu-code -cudart --cudart -o --output-file -odir --output-directory -run-args --run-args ";
// Link-time optimisation would leave no PTX.
constexpr std::string_view replaced_flags =
    " -lineinfo --generate-line-info -g --debug -run --run -link --link -dlto --dlink-time-opt -lto --lto"
    " -gen-opt-lto --gen-opt-lto -lcudart_static -lcudart ";
constexpr std::string_view other_flags_with_value =
    " -I --include-path -isystem --system-include -include --pre-include -D --define-macro -U "
    "--undefine-macro"
    " -l --library -L --library-path -ccbin --compiler-bindir -arbin --archiver-binary -cudadevrt --cudadevrt"
    " -ldir --libdevice-directory -target-dir --target-directory -opt-info --optimization-info -O --optimize"
    " -Ofc --Ofast-compile -dopt --dopt -ftemplate-backtrace-limit --ftemplate-backtrace-limit "
    "-ftemplate-depth"
    " --ftemplate-depth -x --x -std --std -m --machine -Xcompiler --compiler-options -Xlinker "
    "--linker-options"
    " -Xarchive --archive-options -Xptxas --ptxas-options -Xnvlink --nvlink-options -Xcudafe -Xcicc -Xfatbin"
    " -static-global-template-stub --static-global-template-stub -device-entity-has-hidden-visibility"
    " --device-entity-has-hidden-visibility -t --threads -split-compile --split-compile "
    "-split-compile-extended"
    " --split-compile-extended -fdevice-time-trace --fdevice-time-trace -keep-dir --keep-dir -time --time -MF"
    " --dependency-output -MT --dependency-target-name -rdc --relocatable-device-code -e --entries "
    "-maxrregcount"
    " --maxrregcount -ftz --ftz -prec-div --prec-div -prec-sqrt --prec-sqrt -fmad --fmad -default-stream"
    " --default-stream -Werror --Werror -diag-error --diag-error -diag-suppress --diag-suppress -diag-warn"
    " --diag-warn -hls --host-linker-script -brief-diag --brief-diagnostics -jtd --jump-table-density"
    " -device-stack-protector --device-stack-protector -compress-mode --compress-mode -frandom-seed"
    " --frandom-seed -sanitize --sanitize -optf --options-file ";
constexpr std::string_view flags_that_make_no_program =
    " -c --compile -dc --device-c -dw --device-w -dlink --device-link -lib --lib -shared --shared -ptx --ptx"
    " -cubin --cubin -fatbin --fatbin -cuda --cuda -ltoir --ltoir -optix-ir --optix-ir -E --preprocess -M -MM"
    " --generate-dependencies --generate-nonsystem-dependencies -dryrun --dryrun -r --relocatable-link -V ";
constexpr std::string_view source_extensions = " .cu .c .cc .cpp .cxx .cuh .h .hh .hpp ";
constexpr std::string_view object_extensions = " .o .a .so ";

bool is_among(std::string_view word, std::string_view list) {
  return word.find(' ') == std::string_view::npos &&
         list.find(fmt::format(" {} ", word)) != std::string_view::npos;
}

bool has_extension(const std::string& path, std::string_view list) {
  return is_among(std::filesystem::path{path}.extension().string(), list);
}

// From "sm_80" or "arch=compute_80,code=sm_86". The first number is the PTX's; "native" and "all" have none.
void read_target(std::string_view value, nvcc_arguments& read) {
  value.remove_prefix(value.find("arch=") == std::string_view::npos ? 0 : value.find("arch="));
  value.remove_prefix(std::min(value.find_first_of("0123456789"), value.size()));
  int number = 0;
  const char* const end = std::to_address(value.end());
  if (std::from_chars(std::to_address(value.begin()), end, number).ec != std::errc{}) return;
  read.architectures.insert(number);
  read.architecture_specific |= value.starts_with("90a");
}

void require_source(const nvcc_arguments& read, bool names_language) {
  if (read.inputs.empty()) throw usage_error{"there is no source file among the arguments (see --help)"};
  const std::string& first = read.inputs.front();
  if (!names_language && !is_source_name(first) && !has_extension(first, object_extensions)) {
    throw usage_error{
        fmt::format("{0} is not a source file; to check a built program, write: muster-check -- {0}", first)};
  }
  for (const std::string& input : read.inputs) {
    if (access(input.c_str(), R_OK) == 0) continue;
    throw usage_error{fmt::format("can't read {}: {}{}", input, std::generic_category().message(errno),
                                  is_source_name(input) ? "" : " (the program's arguments go after --)")};
  }
}

}  // namespace

bool takes_next_argument(std::string_view flag) {
  return is_among(flag, target_flags) || is_among(flag, replaced_flags_with_value) ||
         is_among(flag, other_flags_with_value);
}

bool is_source_name(const std::string& path) { return has_extension(path, source_extensions); }

nvcc_arguments read_nvcc_arguments(const std::vector<std::string>& arguments) {
  nvcc_arguments read;
  bool names_language = false;
  for (auto next = arguments.begin(); next != arguments.end();) {
    const auto first = next++;
    if (takes_next_argument(*first) && next++ == arguments.end())
      throw usage_error{*first + " needs a value"};
    const std::string name = first->substr(0, first->find('='));
    if (!name.starts_with('-')) {
      read.inputs.push_back(*first);
    } else if (is_among(name, flags_that_make_no_program)) {
      throw usage_error{fmt::format("with {}, nvcc would make no program to run; leave it out", name)};
    } else if (is_among(name, target_flags)) {
      read_target(*(next - 1), read);
    } else if (is_among(name, " -G --device-debug ")) {
      read.debug = true;
    } else if (!is_among(name, replaced_flags) && !is_among(name, replaced_flags_with_value)) {
      read.flags.insert(read.flags.end(), first, next);
      read.names_standard |= is_among(name, " -std --std ");
      names_language |= is_among(name, " -x --x ");
    }
  }
  require_source(read, names_language);
  return read;
}

int nearest_architecture(const std::set<int>& named) {
  const auto supported =
      std::find_first_of(named.rbegin(), named.rend(), architectures.begin(), architectures.end());
  if (supported != named.rend()) return *supported;
  return *named.rbegin() < architectures.front() ? architectures.front() : architectures.back();
}

}  // namespace muster::check
