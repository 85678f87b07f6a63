// A tree as it would be with some symbolic links made or re-pointed, or some files gone.
#pragma once

#include "model/change.h"
#include "world/tree.h"

struct tree *tree_with_links(struct tree *base, link_change_list links);
