#pragma once

// The forest of a tile's posts and weak runs. A run whose root is edge_node is an edge; one whose root is a
// post shares that post's fate; and any other is no edge.

#include <cstdint>
#include <cuda/std/utility>

#include "canny/ridge.hpp"
#include "canny/tile_rows.cuh"

namespace muster::detail {

inline constexpr int tile_threads = 128;
static_assert(post_count <= 2 * tile_threads);

__device__ inline strength strength_of_post(const tiled_frames& frames, tile_place tile, int post) {
  const point position = position_of_post(post);
  const int x = tile.left() + position.x;
  const int y = tile.top() + position.y;
  const bool exists = post < post_count && x >= 0 && x < frames.size.width && y < frames.size.height;
  const cell* address = frames.cell_at(x, y, tile.frame);
  const unsigned bits = (exists ? *address : 0U) >> static_cast<unsigned>(x) % cell_columns;
  if ((bits & 1) == 0) return strength::none;
  return (bits >> cell_columns & 1) == 0 ? strength::weak : strength::strong;
}

// In shared memory.
class tile_forest {
 public:
  __device__ void clear() { make_roots<unsigned>(parents_, node_count, threadIdx.x, tile_threads); }

  // For a whole warp. One of the tile's own posts joins the pixel that it is, and any other the three that
  // face it.
  __device__ void join_post(const tile_rows& rows, int post, strength grade) {
    const bool takes_part = grade == strength::weak || (grade == strength::strong && post >= own_posts);
    if (lanes_where(takes_part) == 0) return;
    const node_label node = grade == strength::strong ? edge_node : label_of(post);
    const point position = position_of_post(post);
    // The seam's direction. The tile is a step up or left, across it.
    const point along{post >= own_posts && post < first_right_post ? 1 : 0, post >= first_right_post ? 1 : 0};
    const auto pixel = [&](int choice) -> point {
      return {position.x - along.y + (choice - 1) * along.x, position.y - along.x + (choice - 1) * along.y};
    };

    unsigned choices = 0;
    bool touches_an_edge = false;
#pragma unroll
    for (int choice = 0; choice < 3; ++choice) {
      const auto [x, y] = pixel(choice);
      if (!takes_part || x < 0 || x >= tile_width || y < 0) continue;
      choices |= static_cast<unsigned>(rows.is_weak(x, y)) << choice;
      touches_an_edge |= rows.is_edge(x, y);
    }
    if ((choices & 0b010) != 0) choices = 0b010;  // the middle one touches the others
    const auto run_at = [&](int choice) {
      const auto [x, y] = pixel(choice);
      return (choices >> choice & 1) == 0 ? node : label_of_run(rows.number_of_run(y, row_bits{1} << x));
    };
    const node_label first = run_at(choices == 0b010 ? 1 : 0);
    const node_label second = run_at(2);
    nodes().unite_in_step({{node, first}, {node, second}, {node, touches_an_edge ? edge_node : node}});
  }

  // For a whole warp. Joins a run, which may be empty, with the edges and with the runs of the row above.
  __device__ void join_run(const tile_rows& rows, int number, weak_run run) {
    const node_label node = label_of_run(number);
    const int row_above = larger(run.row - 1, 0);
    const row_bits touched = run.row == 0 ? 0 : rows.weak(row_above) & widened(run.columns);
    int above = rows.number_of_run(row_above, touched);
    const int end = above + __popcll(run_starts(touched));
    bool touches_an_edge = rows.touches_an_edge(run);
    nodes().unite_all([&] {
      if (above < end) return node_pair{node, label_of_run(above++)};
      return node_pair{node, cuda::std::exchange(touches_an_edge, false) ? edge_node : node};
    });
  }

  // Marks a run that isn't certain after all.
  __device__ void settle_run(int number, pending_run& run) {
    const node_label root = nodes().root_of(label_of_run(number));
    if (root >= junior) {
      run.length = 0;
    } else if (root != edge_node) {
      run.post = static_cast<std::uint8_t>(index_of(root));
    }
  }

  // The union in the frame's forest that stands for what the tile has found out about a post.
  [[nodiscard]] __device__ node_pair news_of_post(const tiled_frames& frames, tile_place tile, int post) {
    const node_label root = nodes().root_of(label_of(post));
    if (root == label_of(post)) return {};
    return {frames.node_of(tile, post), root == edge_node ? edge_node : frames.node_of(tile, index_of(root))};
  }

 private:
  static constexpr int first_run_node = 2 * tile_threads;
  static constexpr int node_count = first_run_node + most_runs;

  __device__ forest nodes() { return {parents_}; }

  // Runs are junior to posts, so that a set with a post has one for its root.
  __device__ static node_label label_of_run(int number) { return junior + label_of(first_run_node + number); }

  alignas(uint4) node_label parents_[node_count];
};

}  // namespace muster::detail
