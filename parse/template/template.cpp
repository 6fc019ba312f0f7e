#include "parse/template/template.h"
