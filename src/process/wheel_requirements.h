// The libraries that pip would install along with a wheel that is the target.
#pragma once

#include "loader/load_map.h"

// Marks the request as assumed if one of the wheel's requirements supplies that library.
void wheel_revise(const struct world *world, struct request *request);
