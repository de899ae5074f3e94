#include "commands/commands.hpp"
#include "common_flags.hpp"
#include "draw/marks.hpp"
#include "edges/edge_finder.hpp"

namespace muster::cli {
namespace {

class edges_command final : public image_command {
 public:
  edges_command(context& context, const edge_options& options)
      : context_(context), finder_(context, options) {}

  void draw(const frame& /*input*/, cv::Mat& canvas) override { mark_edges(canvas, result_image()); }

 private:
  cv::Mat make_image(const frame& input) override {
    choices chosen;
    const edge_view edges = finder_.find(input, chosen);
    chosen.say_for(input.path);
    return download_image(context_, edges);
  }

  context& context_;
  edge_finder finder_;
};

}  // namespace

action define_edges(flag_set& flags) {
  const auto options = std::make_shared<edge_options>();
  add_edge_flags(flags, *options);
  flags.set_footer(
      "Saves Canny's edges as 255 on 0. L and H are in the image's own units: with no blur, a step of height "
      "h\n"
      "has a gradient of 4h. The defaults follow the image's size and contrast, and the command says what "
      "it\n"
      "chose.\n\n"
      "Example: muster edges camera.png -o edges.png");
  return add_batch_flags<edges_command>(flags, options);
}

}  // namespace muster::cli
