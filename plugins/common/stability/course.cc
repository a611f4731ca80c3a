#include "plugins/common/stability/course.h"

#include <algorithm>
#include <bit>

namespace myna {
namespace {

// A slow drift has a small swing too, but that doubles with the window.
bool Rests(const Course& course, VectorView sizes) {
  const int now = course.final_window();
  // Starts may be far closer together than the way that they have to go.
  const Eigen::VectorXd travel = sizes.cwiseMax(
      (course.high.view().colwise().maxCoeff() - course.low.view().colwise().minCoeff())
          .transpose());
  const double swing = course.Swing(now, View(travel));
  const double before = course.Swing(now - 1, View(travel));
  const bool dithers = swing < kRestingSwing / 10 && swing <= 1.2 * before;  // By rounding.
  return dithers || (swing < kRestingSwing && swing <= before / 4);
}

bool Repeats(const Course& course, VectorView sizes) {
  const int now = course.final_window();
  return std::max(Apart(course.low[now], course.low[now - 1], sizes),
                  Apart(course.high[now], course.high[now - 1], sizes)) <
         2e-3 * course.Swing(now, sizes);
}

void OpenWindow(Course& course, VectorView x) {
  course.ends.push_back(0);
  for (Table<>* table : {&course.low, &course.high, &course.last}) table->Append(x);
}

}  // namespace

double Apart(VectorView a, VectorView b, VectorView sizes) {
  return (a - b).cwiseQuotient(sizes).cwiseAbs().maxCoeff();
}

double Course::Reach(int window, VectorView point, VectorView sizes) const {
  return std::max(Apart(low[window], point, sizes), Apart(high[window], point, sizes));
}

double Course::Swing(int window, VectorView sizes) const {
  return Apart(low[window], high[window], sizes);
}

std::vector<Course> Follow(const Model& model, const Driver& driver, MatrixView starts, int steps,
                           VectorView sizes, std::span<const Random> disturbances) {
  constexpr int kSoonestRest = 32;
  const int64_t soonest_cycle = std::max<int64_t>(256, int64_t{2} * model.system().horizon());
  const Table<> empty(0, starts.cols());
  std::vector<Course> courses(
      starts.rows(), {.ends = {}, .low = empty, .high = empty, .last = empty, .previous = {}});
  for (Eigen::Index i = 0; i < starts.rows(); ++i) OpenWindow(courses[i], starts[i]);

  model.Simulate(driver, starts, disturbances, [&](int run, int step, VectorView x, Ending ending) {
    Course& course = courses[run];
    course.ending = ending;
    if (ending == Ending::kDiverged) return false;
    course.previous.assign(course.end().data(), course.end().data() + x.size());
    if (step == 1 || std::has_single_bit<unsigned>(step - 1)) OpenWindow(course, x);
    const int now = course.final_window();
    course.ends[now] = step;
    course.low[now] = course.low[now].cwiseMin(x);
    course.high[now] = course.high[now].cwiseMax(x);
    course.last[now] = x;
    if (!std::has_single_bit<unsigned>(step)) return true;
    // Disturbances may be rare, so a quiet spell says nothing.
    if (!disturbances.empty()) return step < steps;
    course.rests = step >= kSoonestRest && Rests(course, sizes);
    return step < steps && !course.rests && (step < soonest_cycle || !Repeats(course, sizes));
  });
  return courses;
}

}  // namespace myna
