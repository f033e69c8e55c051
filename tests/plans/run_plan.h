/* Runs a reported plan with the reference, and compares that with the pool itself. */
#ifndef RUN_PLAN_H
#define RUN_PLAN_H

#include "support/pool_case.h"

#include <cjson/cJSON.h>

/* `report` is that of `spec`, whose shape also gives the sizes that the flags leave open. */
void expect_plan_to_give_the_pool(const pool_case *spec, const cJSON *report);

/* Reads a step's or a report's "flags". */
pool_case reported_pool(const cJSON *object);

#endif
