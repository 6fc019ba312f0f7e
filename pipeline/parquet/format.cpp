#include "pipeline/parquet/format.h"
