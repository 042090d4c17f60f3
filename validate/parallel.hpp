#pragma once

#include "datasets/parallel.hpp"
