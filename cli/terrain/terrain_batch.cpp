#include "terrain/terrain_batch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <opencv2/core.hpp>

#include "console.hpp"
#include "device.hpp"
#include "each_file.hpp"
#include "errors.hpp"
#include "io/image_file.hpp"
#include "io/inputs.hpp"
#include "io/output_file.hpp"
#include "io/output_plan.hpp"
#include "io/read_ahead.hpp"
#include "terrain/geotiff.hpp"

namespace muster::cli {
namespace {

// The picture comes first, so that the heights can go before the raster is encoded.
std::vector<output_request> outputs_of(const batch_options& options) {
  std::vector<output_request> outputs;
  if (options.draw) outputs.push_back({"--draw", *options.draw, options.command_name});
  if (options.image)
    outputs.push_back({"-o", *options.image, options.command_name, output_request::kind::geotiff});
  return outputs;
}

// A view of `cells` in the context's memory. `copy` holds them if that isn't the host's.
template <class Cell>
image_view<const Cell> within_reach(context& context, const cv::Mat& cells, image<Cell>& copy) {
  if (context.memory() == memory_kind::host) return view_of<const Cell>(cells);
  copy = upload(context, view_of<const Cell>(cells));
  return copy.view();
}

// Whether both are georeferenced, and a corner of one is more than half a cell from the other's.
bool lie_apart(const georeference& first, const georeference& second, cv::Size size) {
  if (!first.transform || !second.transform) return false;
  const cv::Matx23d grid{first.transform->data()};
  const cv::Matx23d difference = grid - cv::Matx23d{second.transform->data()};
  const double half_cell = cv::norm(grid.col(1)) / 2;
  return cv::norm(difference.col(0)) > half_cell ||
         cv::norm(difference * cv::Vec3d(1, size.width, size.height)) > half_cell;
}

class terrain_batch {
 public:
  terrain_batch(const terrain_options& options, context& context, const terrain_command& work)
      : options_(options),
        context_(context),
        work_(work),
        threads_(cpu_context{options.batch.threads}.threads()),
        paths_(list_inputs(options.batch.inputs, {"a", "raster", seems_a_raster})),
        outputs_(outputs_of(options.batch)),
        host_mask_(options.batch.mask ? read_raster_mask(*options.batch.mask) : raster_mask{}),
        plan_(options.batch, paths_, outputs_) {
    if (options.batch.mask) mask_ = within_reach(context, host_mask_.admitted, mask_copy_);
  }

  int run() {
    const auto read = [this](std::size_t file) {
      return read_height_map(paths_[file], options_.overrides, work_.needs_place);
    };
    read_ahead<height_map> reader{paths_.size(), read, threads_};
    return process_each(paths_, [&](const std::string& path) { return process(path, reader.next()); });
  }

 private:
  bool process(const std::string& path, height_map map) {
    if (!report_reading(path, map.notes, map.failure)) return false;
    terrain_result result;
    if (!attempt(path, [&] { result = compute(path, map); })) return false;

    bool all_saved = true;
    for (const output_request& output : outputs_)
      all_saved &= attempt(path, [&] { save(output, plan_.path_of(output, path), map, result); });
    return all_saved;
  }

  terrain_result compute(const std::string& path, const height_map& map) {
    if (options_.batch.mask) check_mask(path, map);
    image<float> copy;
    return work_.process(context_, {path,
                                    map.layout,
                                    within_reach(context_, map.heights, copy),
                                    {map.layout.cell, options_.method, options_.max_distance, mask_}});
  }

  void check_mask(const std::string& path, const height_map& map) const {
    const cv::Size size = map.heights.size();
    if (host_mask_.admitted.size() != size) {
      throw std::runtime_error{fmt::format("the raster is {} x {}, but the mask is {} x {}", size.width,
                                           size.height, host_mask_.admitted.cols, host_mask_.admitted.rows)};
    }
    if (lie_apart(map.location, host_mask_.location, size))
      say(path, "the mask lies on another grid, but is applied cell for cell");
  }

  void save(const output_request& output, const std::string& target, height_map& map,
            const terrain_result& result) const {
    if (output.content == output_request::kind::picture) {
      write_result(target, encode_image(target, result.draw(map)));
    } else {
      map.heights.release();
      write_geotiff(target, result.cells, map.location, threads_);
    }
  }

  const terrain_options& options_;
  context& context_;
  const terrain_command& work_;
  int threads_;
  std::vector<std::string> paths_;
  std::vector<output_request> outputs_;
  raster_mask host_mask_;
  output_plan plan_;
  image<std::uint8_t> mask_copy_;
  mask_view mask_;
};

}  // namespace

int run_terrain_batch(const terrain_options& options, const terrain_command& work) {
  if (options.max_distance && options.method != shadow_method::march)
    throw usage_error{"--max-distance needs --method march; the sweep costs the same at any distance"};
  if (!options.batch.image && !options.batch.draw) {
    throw usage_error{fmt::format("the result is a raster, so say where it goes, as in -o {}.tif",
                                  options.batch.command_name)};
  }
  cv::setNumThreads(0);  // OpenCV's own threads would exceed --threads
  prepare_to_collect_decoder_messages();
  start_gdal();
  const std::unique_ptr<context> context = open_device(settled(options.batch.device), options.batch.threads);
  return terrain_batch{options, *context, work}.run();
}

}  // namespace muster::cli
