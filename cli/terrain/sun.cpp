#include "terrain/sun.hpp"

#include <erfa.h>
#include <erfam.h>

#include <algorithm>
#include <opencv2/core.hpp>

#include "degrees.hpp"

namespace muster::cli {
namespace {

namespace chrono = std::chrono;

constexpr double julian_date_of_1970 = 2440587.5;
constexpr fractional_seconds one_day = chrono::days{1};
constexpr double earth_radius_in_au = 6371e3 / ERFA_DAU;

// Terrestrial time less UTC, as it is today. An error of a minute here moves the sun by 0.0007°.
constexpr fractional_seconds terrestrial_lead{69.184};

double days_since_1970(instant when) { return when.time_since_epoch() / one_day; }

// From the earth's centre to where the sun appears, in au, on axes that have the earth's pole but not its
// spin.
cv::Vec3d apparent_sun(instant when) {
  const double date = days_since_1970(when + terrestrial_lead);
  double from_sun[2][3];
  double from_barycentre[2][3];
  eraEpv00(julian_date_of_1970, date, from_sun, from_barycentre);
  const double distance = eraPm(from_sun[0]);
  cv::Vec3d direction = cv::Vec3d{from_sun[0]} / -distance;
  cv::Vec3d velocity = cv::Vec3d{from_barycentre[1]} / ERFA_DC;
  cv::Vec3d seen;
  eraAb(direction.val, velocity.val, distance, std::sqrt(1 - velocity.dot(velocity)), seen.val);
  double to_equator_of_date[3][3];
  eraC2i00b(julian_date_of_1970, date, to_equator_of_date);
  eraRxp(to_equator_of_date, seen.val, seen.val);
  return seen * distance;
}

// The sun over one place for 24 hours. The ephemeris is slow, so it gives only the ends: a straight line
// between them is right to 0.0002°.
class sun_path {
 public:
  sun_path(place where, instant start)
      : to_horizon_(to_horizon(where)),
        start_(start),
        first_(apparent_sun(start)),
        last_(apparent_sun(start + one_day)) {}

  [[nodiscard]] sun_position at(fractional_seconds time) const {
    const cv::Vec3d sun = first_ + (last_ - first_) * (time / one_day);
    // UTC stands in for the earth's own time, which it follows to 0.9 s, or 0.004°.
    const double spin = eraEra00(julian_date_of_1970, days_since_1970(start_ + time));
    const double cosine = std::cos(spin);
    const double sine = std::sin(spin);
    const cv::Vec3d local =
        to_horizon_ * cv::Vec3d{cosine * sun[0] + sine * sun[1], cosine * sun[1] - sine * sun[0], sun[2]};
    return {within_a_turn(azimuth_of(local[0], local[1])),
            to_degrees(std::atan2(local[2] - earth_radius_in_au, std::hypot(local[0], local[1])))};
  }

  [[nodiscard]] bool is_up(fractional_seconds time) const { return at(time).altitude > 0; }

 private:
  cv::Matx33d to_horizon_;
  instant start_;
  cv::Vec3d first_;
  cv::Vec3d last_;
};

struct period {
  fractional_seconds start;
  fractional_seconds end;

  [[nodiscard]] fractional_seconds middle() const { return (start + end) / 2; }
};

// When the sun rises or sets, given that it does so once `within`.
fractional_seconds crossing(const sun_path& path, period within) {
  constexpr chrono::milliseconds precision{10};
  const bool starts_up = path.is_up(within.start);
  while (within.end - within.start > precision) {
    const fractional_seconds middle = within.middle();
    (path.is_up(middle) == starts_up ? within.start : within.end) = middle;
  }
  return within.middle();
}

// By search, since near the poles a day can have a sunrise alone, or a sunset before it.
std::vector<period> daylight_of(const sun_path& path) {
  constexpr chrono::minutes stride{4};
  std::vector<period> daylight;
  bool is_up = path.is_up({});
  if (is_up) daylight.push_back({{}, one_day});
  for (chrono::minutes time = stride; time <= one_day; time += stride) {
    if (path.is_up(time) == is_up) continue;
    is_up = !is_up;
    const fractional_seconds change = crossing(path, {time - stride, time});
    if (is_up) {
      daylight.push_back({change, one_day});
    } else {
      daylight.back().end = change;
    }
  }
  return daylight;
}

void add_suns(const sun_path& path, period daylight, fractional_seconds step,
              std::vector<weighted_sun>& suns) {
  for (auto index = static_cast<int>(daylight.start / step); index * step < daylight.end; ++index) {
    const period part{std::max(index * step, daylight.start), std::min((index + 1) * step, daylight.end)};
    if (part.end > part.start)
      suns.push_back({path.at(part.middle()), (part.end - part.start) / chrono::hours{1}});
  }
}

}  // namespace

sun_position sun_at(place where, instant when) { return sun_path{where, when}.at({}); }

std::vector<weighted_sun> suns_of_days(place where, chrono::sys_days first, chrono::sys_days last,
                                       fractional_seconds step) {
  const fractional_seconds ahead_of_utc = one_day * std::remainder(where.longitude, full_turn) / full_turn;
  std::vector<weighted_sun> suns;
  for (chrono::sys_days day = first; day <= last; day += chrono::days{1}) {
    const sun_path path{where, day - ahead_of_utc};
    for (const period daylight : daylight_of(path)) add_suns(path, daylight, step, suns);
  }
  return suns;
}

}  // namespace muster::cli
