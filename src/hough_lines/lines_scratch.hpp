#pragma once

#include "hough_lines/line_geometry.hpp"

namespace muster::detail {

// The scratch that both back ends need. The parts that a job doesn't use are empty.
struct lines_scratch {
  angle_entry* table;
  compact_votes votes;
  list_view<peak> peaks;  // its states also carry the voters' incomplete flag
  ranking<peak> order;
  line_geometry geometry;

  static lines_scratch reserve(const call& call, scratch_plan& plan, const lines_job& job) {
    const line_space& space = job.space;
    const int batch = space.image().batch;
    const wanted_lines wanted = job.lines.value_or(wanted_lines{});
    auto* table = plan.take<angle_entry>(space.angles());
    const compact_votes votes = compact_votes::reserve(plan, job, table);
    const std::int64_t capacity =
        job.lines ? most_peaks(job.input ? votes.length : space.rho_bins(), space.angles()) : 0;
    auto* states = plan.take<list_state>(batch);
    const list_view<peak> peaks{plan.take<peak>(capacity * batch), states, memory_kind::unified, capacity,
                                batch};
    const ranking_request request{capacity, wanted.output.capacity(), batch, wanted.count,
                                  wanted.min_distance > 0};
    return {table,
            votes,
            peaks,
            plan_ranking<peak>(call, plan, request),
            {plan, space, table, wanted.min_distance}};
  }
};

}  // namespace muster::detail
