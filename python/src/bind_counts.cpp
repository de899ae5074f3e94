// The operations that count, and those that read levels from counts.

#include "bind.hpp"

namespace muster::python {
namespace {

std::optional<value_range> range_of(const options& given) {
  const std::optional<double> low = given.optional_number("low");
  return low ? std::optional{value_range{*low, given.number("high")}} : std::nullopt;
}

void run_histogram(session& call, const array& input, const counts_place& output, const nb::dict& keywords) {
  const options given{keywords};
  const any_view samples = input.view(given.flag("colour"));
  const histogram_options chosen{.range = range_of(given),
                                 .edges = given.object<bin_edges>("edges"),
                                 .mask = given.mask(),
                                 .accumulate = given.flag("accumulate")};
  const bin_counts_view counts = call.counts(output);
  call.run([&](context& context) { histogram(context, samples, counts, chosen); });
}

std::int64_t rows_of(const bin_counts_view& counts) {
  return std::int64_t{counts.batch()} * counts.channels();
}

void run_percentiles(session& call, const counts_place& input, address output, const nb::dict& keywords) {
  const options given{keywords};
  const std::vector<double> percents = given.numbers("percents");
  const percentiles_options chosen{.range = range_of(given), .edges = given.object<bin_edges>("edges")};
  const bin_counts_view counts = call.counts(input);
  const array_view<double> values = call.doubles(output, std::ssize(percents) * rows_of(counts));
  call.run([&](context& context) { percentiles(context, counts, percents, values, chosen); });
}

void run_otsu(session& call, const array& image, address output, const nb::dict& keywords) {
  const otsu_options chosen{.mask = options{keywords}.mask()};
  const array_view<double> levels = call.doubles(output, image.size().batch);
  call.run([&](context& context) {
    image.at_its_depth([&](auto pixels) { otsu(context, pixels, levels, chosen); });
  });
}

void run_otsu_of_counts(session& call, const counts_place& input, address output, const nb::dict& keywords) {
  const otsu_counts_options chosen{.range = range_of(options{keywords})};
  const bin_counts_view counts = call.counts(input);
  const array_view<double> levels = call.doubles(output, rows_of(counts));
  call.run([&](context& context) { otsu(context, counts, levels, chosen); });
}

void run_accumulate(session& call, const array& edges, const counts_place& output, const nb::dict& keywords) {
  const options given{keywords};
  const hough_accumulate_options chosen{
      .grid = given.grid(), .mask = given.mask(), .accumulate = given.flag("accumulate")};
  const bin_counts_view votes = call.counts(output);
  call.run([&](context& context) { hough_accumulate(context, edges.image<std::uint8_t>(), votes, chosen); });
}

void run_accumulate_points(session& call, const list_place& input, const counts_place& output,
                           const nb::dict& keywords) {
  const options given{keywords};
  const hough_accumulate_options chosen{
      .grid = given.grid(), .mask = given.mask(), .accumulate = given.flag("accumulate")};
  const auto points = call.list<const point>(input);
  const extent size = extent_of(given, points.batch());
  const bin_counts_view votes = call.counts(output);
  call.run([&](context& context) { hough_accumulate(context, points, size, votes, chosen); });
}

line_space space_of(const options& given) { return line_space{extent_of(given, 1), given.grid()}; }

template <class ValueAt>
std::vector<float> tabulate(int count, const ValueAt& value_at) {
  std::vector<float> values(static_cast<std::size_t>(count));
  for (int index = 0; index < count; ++index) values[index] = value_at(index);
  return values;
}

}  // namespace

void bind_counts(nb::module_& module) {
  module.def("histogram", run_histogram);
  module.def("percentiles", run_percentiles);
  module.def("otsu", run_otsu);
  module.def("otsu_of_counts", run_otsu_of_counts);
  module.def("hough_accumulate", run_accumulate);
  module.def("hough_accumulate_points", run_accumulate_points);

  nb::class_<line_space>{module, "LineSpace"}
      .def("__init__", [](line_space* self,
                          const nb::dict& keywords) { new (self) line_space{space_of(options{keywords})}; })
      .def_prop_ro("angles", &line_space::angles)
      .def_prop_ro("rho_bins", &line_space::rho_bins)
      .def("thetas",
           [](const line_space& self) {
             return tabulate(self.angles(), [&](int at) { return self.theta(at); });
           })
      .def("rhos", [](const line_space& self) {
        return tabulate(self.rho_bins(), [&](int at) { return self.rho(at); });
      });
}

}  // namespace muster::python
