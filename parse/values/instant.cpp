#include "parse/values/instant.h"
