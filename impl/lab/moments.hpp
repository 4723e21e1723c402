// The sums behind a correlation. They are whole numbers, so constant timings are seen exactly.
#pragma once

namespace casemate::lab {

struct Moments {
  using Sum = unsigned long long;  // the type that a GPU adds atomically

  Sum count, x, y, xx, yy, xy;

  constexpr void add(Sum one_x, Sum one_y) {
    ++count;
    x += one_x;
    y += one_y;
    xx += one_x * one_x;
    yy += one_y * one_y;
    xy += one_x * one_y;
  }
};

}  // namespace casemate::lab
